// ON LOAD
/// ```
/// assert_eq!(calc::add(0, 0), 0);
/// ```
pub fn add(a: i32, b: i32) -> i32 {
    // ON CALL
    a + b
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::add(1, 2), 3);
    }

    #[test]
    #[ignore = "not yet"]
    fn divides() {}

    #[test]
    #[should_panic]
    fn refuses() {
        panic!();
    }
}
