// The parts of java.lang that hand a program's values back or decide an overload.
// Names with a dollar sign stand for what the language itself does.
package java.lang;

import java.util.*;
import java.util.function.*;

class $Array<E> implements Cloneable, java.io.Serializable { E $element; int length; E[] clone(); Iterator<E> iterator(); }
class $Enum<E> extends Enum<E> { static E[] values(); static E valueOf(String name); }
class $Operators {
    String apply(String a, Object b); String apply(Object a, String b); boolean apply(boolean a, boolean b);
    int apply(int a, int b); long apply(long a, long b); float apply(float a, float b); double apply(double a, double b);
}

class Object {
    String toString(); int hashCode(); boolean equals(Object o); Class<?> getClass(); Object clone();
    void notify(); void notifyAll(); void wait(long... time);
}
class Class<T> implements java.lang.reflect.Type, java.lang.reflect.AnnotatedElement, java.io.Serializable {
    T cast(Object o); T newInstance(); T[] getEnumConstants(); <A> A getAnnotation(Class<A> type);
    <U> Class<U> asSubclass(Class<U> type); String getName(); String getSimpleName(); boolean isInstance(Object o);
    java.lang.reflect.Constructor<T> getConstructor(Object... types);
    java.lang.reflect.Constructor<T> getDeclaredConstructor(Object... types);
    Class<?> getSuperclass(); Class<?> getComponentType(); static Class<?> forName(Object... name);
}
class Enum<E> implements Comparable<E>, java.io.Serializable {
    String name(); int ordinal(); int compareTo(E other); static <T> T valueOf(Class<T> type, String name);
}
interface Comparable<T> { int compareTo(T other); }
interface Iterable<T> { Iterator<T> iterator(); default void forEach(Consumer<T> action) {} default Spliterator<T> spliterator() {} }
interface Runnable { void run(); }
interface Cloneable {}
interface AutoCloseable { void close(); }
interface Appendable { Appendable append(char c); Appendable append(CharSequence text); Appendable append(CharSequence text, int from, int to); }
interface CharSequence { int length(); char charAt(int at); CharSequence subSequence(int from, int to); }
class String implements CharSequence, Comparable<String>, java.io.Serializable {
    static String format(Object... a); static String valueOf(Object... a); static String join(Object... a);
    String substring(int... range); String trim(); String strip(); String intern(); String concat(String s); String repeat(int n);
    String replace(Object a, Object b); String replaceAll(String a, String b); String formatted(Object... a);
    String toLowerCase(Object... locale); String toUpperCase(Object... locale); String[] split(Object... a);
    int indexOf(Object... a); int lastIndexOf(Object... a); int codePointAt(int at); char[] toCharArray(); byte[] getBytes(Object... charset);
    boolean isEmpty(); boolean contains(Object s); boolean startsWith(Object... a); boolean endsWith(String s);
}
class StringBuilder implements CharSequence, Appendable { StringBuilder append(Object a); StringBuilder append(Object a, int from, int to); }
class StringBuffer implements CharSequence, Appendable { StringBuffer append(Object a); StringBuffer append(Object a, int from, int to); }
class Number implements java.io.Serializable {
    byte byteValue(); short shortValue(); int intValue(); long longValue(); float floatValue(); double doubleValue();
}
class Byte extends Number implements Comparable<Byte> { static byte MIN_VALUE, MAX_VALUE; static Byte valueOf(Object... a); }
class Short extends Number implements Comparable<Short> { static short MIN_VALUE, MAX_VALUE; static Short valueOf(Object... a); }
class Integer extends Number implements Comparable<Integer> {
    static int MIN_VALUE, MAX_VALUE; static Integer valueOf(Object... a); static int parseInt(Object... a);
    static String toString(int n); static String toHexString(int n);
}
class Long extends Number implements Comparable<Long> {
    static long MIN_VALUE, MAX_VALUE; static Long valueOf(Object... a); static long parseLong(Object... a); static String toString(long n);
}
class Float extends Number implements Comparable<Float> {
    static float MIN_VALUE, MAX_VALUE, NaN, POSITIVE_INFINITY, NEGATIVE_INFINITY;
    static Float valueOf(Object a); static float parseFloat(String s); static int floatToIntBits(float n);
}
class Double extends Number implements Comparable<Double> {
    static double MIN_VALUE, MAX_VALUE, NaN, POSITIVE_INFINITY, NEGATIVE_INFINITY;
    static Double valueOf(Object a); static double parseDouble(String s); static long doubleToLongBits(double n);
}
class Boolean implements Comparable<Boolean>, java.io.Serializable {
    static Boolean TRUE, FALSE; static Boolean valueOf(Object a); static boolean parseBoolean(String s); boolean booleanValue();
}
class Character implements Comparable<Character>, java.io.Serializable { static Character valueOf(char c); char charValue(); }
class Math {
    static double PI, E;
    static int min(int a, int b); static long min(long a, long b); static float min(float a, float b); static double min(double a, double b);
    static int max(int a, int b); static long max(long a, long b); static float max(float a, float b); static double max(double a, double b);
    static int abs(int a); static long abs(long a); static float abs(float a); static double abs(double a);
    static double sqrt(double a); static double pow(double a, double b); static double floor(double a); static double ceil(double a);
}
class System { static java.io.PrintStream out, err; static long currentTimeMillis(); static long nanoTime(); static String getProperty(String... key); }
class ThreadLocal<T> { T get(); static <S> ThreadLocal<S> withInitial(Supplier<S> supplier); }
class Throwable implements java.io.Serializable { String getMessage(); Throwable getCause(); }
class Error extends Throwable {}
class Exception extends Throwable {}
class RuntimeException extends Exception {}
class IllegalArgumentException extends RuntimeException {}
class IllegalStateException extends RuntimeException {}
class NumberFormatException extends IllegalArgumentException {}
class ArithmeticException extends RuntimeException {}
class ClassCastException extends RuntimeException {}
class UnsupportedOperationException extends RuntimeException {}
class InterruptedException extends Exception {}

package java.lang.reflect;

interface Type {}
interface ParameterizedType extends Type { Type getRawType(); Type getOwnerType(); Type[] getActualTypeArguments(); }
interface WildcardType extends Type { Type[] getUpperBounds(); Type[] getLowerBounds(); }
interface GenericArrayType extends Type { Type getGenericComponentType(); }
interface TypeVariable<D> extends Type { Type[] getBounds(); String getName(); }
interface AnnotatedElement { <A> A getAnnotation(Class<A> type); <A> A[] getAnnotationsByType(Class<A> type); }
interface Member { String getName(); int getModifiers(); Class<?> getDeclaringClass(); }
class AccessibleObject implements AnnotatedElement {}
class Field extends AccessibleObject implements Member { Object get(Object o); Class<?> getType(); Type getGenericType(); }
class Executable extends AccessibleObject implements Member { Class<?>[] getParameterTypes(); }
class Method extends Executable { Object invoke(Object... arguments); Class<?> getReturnType(); }
class Constructor<T> extends Executable { T newInstance(Object... arguments); }

package java.lang.ref;

class Reference<T> { T get(); }
class WeakReference<T> extends Reference<T> { WeakReference(T value) {} }
class SoftReference<T> extends Reference<T> { SoftReference(T value) {} }

package java.io;

interface Serializable {}
interface Closeable extends AutoCloseable {}
class IOException extends Exception {}
class File implements Serializable { String getName(); String getPath(); String getAbsolutePath(); File getParentFile(); java.nio.file.Path toPath(); }
class InputStream implements Closeable {}
class ByteArrayInputStream extends InputStream {}
class FileInputStream extends InputStream {}
class BufferedInputStream extends InputStream {}
class OutputStream implements Closeable {}
class ByteArrayOutputStream extends OutputStream { byte[] toByteArray(); }
class FileOutputStream extends OutputStream {}
class PrintStream extends OutputStream implements Appendable {}
class Reader implements Closeable {}
class StringReader extends Reader {}
class InputStreamReader extends Reader {}
class BufferedReader extends Reader { String readLine(); }
class Writer implements Appendable, Closeable {}
class StringWriter extends Writer {}
class OutputStreamWriter extends Writer {}
class PrintWriter extends Writer {}

package java.nio.file;

interface Path { Path resolve(Object other); Path relativize(Path other); Path toAbsolutePath(); Path getParent(); Path getFileName(); java.io.File toFile(); static Path of(Object... parts); }
class Paths { static Path get(Object... parts); }

package java.nio.charset;

class Charset { static Charset forName(String name); static Charset defaultCharset(); String name(); }
class StandardCharsets { static Charset UTF_8, US_ASCII, ISO_8859_1; }

package java.math;

class BigInteger extends Number implements Comparable<BigInteger> {
    static BigInteger ZERO, ONE, TEN; static BigInteger valueOf(long n); BigInteger negate(); BigInteger shiftLeft(int n); BigInteger shiftRight(int n);
    BigInteger add(BigInteger n); BigInteger subtract(BigInteger n); BigInteger multiply(BigInteger n); BigInteger divide(BigInteger n);
}
class BigDecimal extends Number implements Comparable<BigDecimal> { static BigDecimal ZERO, ONE, TEN; static BigDecimal valueOf(Object... n); }
