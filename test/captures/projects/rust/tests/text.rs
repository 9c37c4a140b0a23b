#[test]
fn shouts() {}
