public class TextTest { @org.junit.Test public void shouts() {} }
