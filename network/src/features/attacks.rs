//! What each side attacks with its least roles, from which a piece's least attacker follows.

use andernach_rules::Square;

use super::scene::{Bits, ROLE_SLOTS, Scene};

/// By side and place in the order of roles, what the pieces up to that role attack.
pub struct Attacks<B>([[B; ROLE_SLOTS]; 2]);

impl<B: Bits> Attacks<B> {
    #[inline(always)]
    pub fn new() -> Attacks<B> {
        Attacks([[B::EMPTY; ROLE_SLOTS]; 2])
    }

    /// Records what each side attacks with the roles up to this place.
    #[inline(always)]
    pub fn record(&mut self, place: usize, attacked: [B; 2]) {
        self.0[0][place % ROLE_SLOTS] = attacked[0];
        self.0[1][place % ROLE_SLOTS] = attacked[1];
    }

    /// The enemy pieces that this side attacks. All roles must have been recorded.
    #[inline(always)]
    pub fn victims<const ORTHODOX: bool>(&self, scene: &Scene<B, ORTHODOX>, side: usize) -> B {
        self.0[side][scene.order().len() - 1] & scene.owned[1 - side]
    }

    /// A row within role × role: this side's least attacker of a piece, and that piece. It must be one
    /// of the [`Attacks::victims`].
    #[inline(always)]
    pub fn capture<const ORTHODOX: bool>(
        &self,
        scene: &Scene<B, ORTHODOX>,
        side: usize,
        victim: Square,
    ) -> usize {
        let order = scene.order();
        let lesser = self.0[side][..order.len() - 1].iter();
        let place: usize = lesser.map(|&attacked| (!attacked).bit(victim)).sum();
        order[place].role.index() * order.len() + scene.role_at(victim)
    }
}
