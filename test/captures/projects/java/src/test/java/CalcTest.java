import org.junit.*;

public class CalcTest {
  @Test public void adds() { Assert.assertEquals(3, Calc.add(1, 2)); }
  @Test public void keeps() {}
  @Test @Ignore public void divides() {}
}
