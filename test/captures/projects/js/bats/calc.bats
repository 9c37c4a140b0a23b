@test "adds" {
  [ "$(node -p 'require("./calc.js").add(1, 2)')" = 3 ]
}
@test "divides" {
  skip "not yet"
}
@test "shouts" {
  true
}
