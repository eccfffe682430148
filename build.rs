//! Lets the programs of this package find libtorch with no environment variable. The other packages
//! that link it use this script too, for their tests.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Has the program start without libtorch's large library, which takes a third of a second to load.
/// `network/src/torch.rs` loads it when it is first needed, and the system then binds each of its
/// functions at the first call.
fn delay_loading() -> io::Result<()> {
    // The linker finds these empty archives before the libraries, and so records no need of those.
    let stand_ins = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for library in ["torch", "torch_cpu"] {
        fs::write(stand_ins.join(format!("lib{library}.a")), "!<arch>\n")?;
    }
    println!("cargo::rustc-link-search=native={}", stand_ins.display());
    println!("cargo::rustc-link-arg=-Wl,-z,lazy,--unresolved-symbols=ignore-in-object-files");
    // Data cannot be bound late. The bindings name one item of it, the vtable of `AutogradMeta`, in
    // the branch that makes a new tensor with `requires_grad` among its options. `tch` has no way
    // to give that option, so the branch is never taken.
    println!("cargo::rustc-link-arg=-Wl,--defsym=_ZTVN5torch8autograd12AutogradMetaE=0");
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=Cargo.toml");
    println!("cargo::rustc-check-cfg=cfg(libtorch_on_demand)");
    let Some(lib) = env::var_os("DEP_TCH_LIBTORCH_LIB") else { return Ok(()) };
    let lib = Path::new(&lib);
    let lib = lib.canonicalize().unwrap_or_else(|_| lib.into());
    // Where scripts/package puts it comes first.
    let is_apple = env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple");
    let beside = if is_apple { "@executable_path" } else { "$ORIGIN" };
    println!("cargo::rustc-link-arg=-Wl,-rpath,{beside}/libtorch/torch/lib");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", lib.display());

    if lib.join("libtorch_cuda.so").exists() {
        // No symbol of it is used, so the linker would drop it, and the GPU with it.
        println!("cargo::rustc-link-arg=-Wl,--no-as-needed,-ltorch_cuda");
    } else if env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        // Only here has it been tested. Elsewhere libtorch is loaded at the start, as is usual.
        println!("cargo::rustc-cfg=libtorch_on_demand");
        if env::var("CARGO_PKG_NAME").is_ok_and(|package| package == "andernach") {
            delay_loading()?;
        }
    }
    Ok(())
}
