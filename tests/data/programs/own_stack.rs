//! Prints its own stack and memory map as a gperftools heap profile.
extern "C" {
    fn backtrace(stack: *mut usize, size: i32) -> i32;
}

mod shop {
    #[inline(never)]
    pub fn print_stack() {
        let mut stack = [0usize; 16];
        let depth = unsafe { super::backtrace(stack.as_mut_ptr(), 16) } as usize;
        print!("heap profile: 1: 64 [1: 64] @ heapprofile\n1: 64 [1: 64] @");
        for address in &stack[..depth] {
            print!(" {:#x}", address);
        }
        print!("\n\nMAPPED_LIBRARIES:\n{}", std::fs::read_to_string("/proc/self/maps").unwrap());
    }

    #[inline(always)]
    pub fn inner() {
        print_stack();
    }
}

fn main() {
    shop::inner();
}
