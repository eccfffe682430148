//! Which pieces are lesser than which, by the worth that their variant gives or estimates.
//!
//! Nets depend on this order. A change to it, or to the estimate, needs a new [`super::VERSION`].

use andernach_rules::{Role, Variant};

/// A role is worth as much as a lesser one if it is at most this many percent above it. That puts
/// the knight and the bishop of chess together.
const MARGIN_PERCENT: i32 = 15;

/// The first role of every game.
pub const PAWN: Role = role(0);

/// A role's place in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranked {
    pub role: Role,
    /// Whether it is greater than all roles before it, and not just as good as the last of them.
    pub starts_tier: bool,
}

#[derive(Debug)]
pub struct Order {
    /// The roles from the least to the greatest, which is always the king.
    pub ascending: Vec<Ranked>,
    /// Whether the board and the pieces are those of chess, and their order is [`Order::ORTHODOX`].
    pub is_orthodox: bool,
}

const fn role(index: usize) -> Role {
    Role::new(index).expect("it is below the limit")
}

impl Order {
    pub const ORTHODOX: [Ranked; 6] = [
        Ranked { role: role(0), starts_tier: true },
        Ranked { role: role(1), starts_tier: true },
        Ranked { role: role(2), starts_tier: false },
        Ranked { role: role(3), starts_tier: true },
        Ranked { role: role(4), starts_tier: true },
        Ranked { role: role(5), starts_tier: true },
    ];

    pub fn new(variant: &Variant) -> Order {
        let ascending = ascending(variant);
        Order { is_orthodox: variant.uses_bitboards() && ascending == Order::ORTHODOX, ascending }
    }
}

fn ascending(variant: &Variant) -> Vec<Ranked> {
    let worth = |role: Role| variant.kind(role).value;
    let mut roles: Vec<Role> = variant.roles().filter(|&role| role != variant.king()).collect();
    roles.sort_by_key(|&role| worth(role));
    let mut order = Vec::new();
    let mut tier_worth = None;
    for role in roles {
        let starts_tier =
            tier_worth.is_none_or(|least| 100 * worth(role) > (100 + MARGIN_PERCENT) * least);
        if starts_tier {
            tier_worth = Some(worth(role));
        }
        order.push(Ranked { role, starts_tier });
    }
    order.push(Ranked { role: variant.king(), starts_tier: true });
    order
}
