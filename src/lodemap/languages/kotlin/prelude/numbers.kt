// Numbers and their arrays. Their types decide overloads, and their members win over extensions.

abstract class `$Numeric` : Number() {
    fun toByte(): Byte
    fun toShort(): Short
    fun toInt(): Int
    fun toLong(): Long
    fun toFloat(): Float
    fun toDouble(): Double
    fun toChar(): Char
}
class Boolean
class Byte : `$Numeric`()
class Short : `$Numeric`()
class Float : `$Numeric`()
class Double : `$Numeric`()
class Char : `$Numeric`() {
    val code: Int
}
class Int : `$Numeric`() {
    val MAX_VALUE: Int
    fun and(other: Int): Int
    fun or(other: Int): Int
    fun xor(other: Int): Int
    fun shl(count: Int): Int
    fun shr(count: Int): Int
    fun ushr(count: Int): Int
    fun plus(other: Int): Int
    fun minus(other: Int): Int
    fun times(other: Int): Int
    fun plus(other: Long): Long
    fun minus(other: Long): Long
    fun times(other: Long): Long
    fun rangeTo(end: Int): Iterable<Int>
    fun rangeUntil(end: Int): Iterable<Int>
    fun until(end: Int): Iterable<Int>
    fun downTo(end: Int): Iterable<Int>
}
class Long : `$Numeric`() {
    val MAX_VALUE: Long
    fun and(other: Long): Long
    fun or(other: Long): Long
    fun xor(other: Long): Long
    fun shl(count: Int): Long
    fun shr(count: Int): Long
    fun ushr(count: Int): Long
}

abstract class `$Primitives`<T> {
    val size: Int
    fun get(index: Int): T
    fun iterator(): Iterator<T>
}
class ByteArray : `$Primitives`<Byte>()
class ShortArray : `$Primitives`<Short>()
class IntArray : `$Primitives`<Int>()
class LongArray : `$Primitives`<Long>()
class CharArray : `$Primitives`<Char>()
