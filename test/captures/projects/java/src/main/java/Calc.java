// ON LOAD
public class Calc {
  static int add(int a, int b) {
    // ON CALL
    return a + b;
  }
}
