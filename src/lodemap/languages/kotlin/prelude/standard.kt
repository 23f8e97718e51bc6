// The built-in types, as Java knows them, and the functions that hand a program's values back.
// All of the standard library lies in one scope.

typealias Any = java.lang.Object
typealias String = java.lang.String
typealias CharSequence = java.lang.CharSequence
typealias Number = java.lang.Number
typealias Comparable = java.lang.Comparable
typealias Throwable = java.lang.Throwable
typealias Array = java.lang.`$Array`
typealias Iterable = java.lang.Iterable
typealias MutableIterable = java.lang.Iterable
typealias MutableIterator = java.util.Iterator
typealias Iterator = java.util.Iterator
typealias Collection = java.util.Collection
typealias MutableCollection = java.util.Collection
typealias List = java.util.List
typealias MutableList = java.util.List
typealias Set = java.util.Set
typealias MutableSet = java.util.Set
typealias Map = java.util.Map
typealias MutableMap = java.util.Map
typealias ArrayList = java.util.ArrayList
typealias ArrayDeque = java.util.ArrayDeque
typealias HashMap = java.util.HashMap
typealias HashSet = java.util.HashSet
typealias LinkedHashMap = java.util.LinkedHashMap
typealias LinkedHashSet = java.util.LinkedHashSet
typealias Comparator = java.util.Comparator

abstract class `$Enum`<E> : Enum<E> {
    val name: String
    val ordinal: Int
    val entries: List<E>
    fun values(): Array<E>
    fun valueOf(name: String): E
}
class KClass<T>(val java: Class<T>)
class Pair<A, B>(val first: A, val second: B) {
    fun component1(): A
    fun component2(): B
}
data class Triple<A, B, C>(val first: A, val second: B, val third: C)
data class IndexedValue<T>(val index: Int, val value: T)
class Lazy<T>(val value: T) {
    fun getValue(owner: Any, property: Any): T
}
fun interface ReadOnlyProperty<O, T> {
    fun getValue(owner: O, property: Any): T
}
interface ReadWriteProperty<O, T> : ReadOnlyProperty<O, T>
class Result<T> {
    fun getOrThrow(): T
    fun getOrNull(): T
    fun getOrElse(otherwise: (Throwable) -> T): T
    fun onSuccess(action: (T) -> Unit): Result<T>
    fun onFailure(action: (Throwable) -> Unit): Result<T>
    fun <R> map(transform: (T) -> R): Result<R>
}
interface Sequence<T> : Iterable<T>
class SequenceScope<T>
interface Flow<T> : Iterable<T> {
    fun collect(action: (T) -> Unit)
}
interface Deferred<T> {
    fun await(): T
}

fun <T, R> T.let(block: (T) -> R): R
fun <T, R> T.run(block: T.() -> R): R
fun <T> T.apply(block: T.() -> Unit): T
fun <T> T.also(block: (T) -> Unit): T
fun <T> T.takeIf(test: (T) -> Boolean): T
fun <T> T.takeUnless(test: (T) -> Boolean): T
fun <T, R> T.use(block: (T) -> R): R
fun <A, B> A.to(that: B): Pair<A, B>
fun <T> T.toString(): String
fun <T> T.hashCode(): Int
fun <T> T.equals(other: Any): Boolean
fun <R> (() -> R).invoke(vararg arguments: Any): R
val <T> T.javaClass: Class<T>
fun <T, R> with(receiver: T, block: T.() -> R): R
fun <R> run(block: () -> R): R
fun <R> runCatching(block: () -> R): Result<R>
fun <R> synchronized(lock: Any, block: () -> R): R
fun <R> runBlocking(context: Any = null, block: () -> R): R
fun <R> withContext(context: Any, block: () -> R): R
fun <R> coroutineScope(block: () -> R): R
fun <R> async(context: Any = null, block: () -> R): Deferred<R>
fun <T> lazy(mode: Any = null, initializer: () -> T): Lazy<T>
fun <T> requireNotNull(value: T, message: Any = null): T
fun <T> checkNotNull(value: T, message: Any = null): T
fun <T> minOf(vararg values: T): T
fun <T> maxOf(vararg values: T): T
fun repeat(times: Int, action: (Int) -> Unit)
fun buildString(capacity: Int = 0, block: StringBuilder.() -> Unit): String
fun <T> assertFailsWith(message: String = null, block: () -> Unit): T
fun <T> assertNotNull(value: T, message: Any = null): T
fun <T> assertIs(value: Any, message: Any = null): T

fun String.toInt(radix: Int = 10): Int
fun String.toLong(radix: Int = 10): Long
fun String.toDouble(radix: Int = 10): Double
val CharSequence.length: Int
fun CharSequence.get(index: Int): Char
fun CharSequence.split(vararg delimiters: Any, limit: Int = 0): List<String>
fun CharSequence.lines(): List<String>
fun CharSequence.encodeToByteArray(): ByteArray
fun CharSequence.toByteArray(charset: Any = null): ByteArray
fun CharSequence.trimMargin(vararg arguments: Any): String
fun CharSequence.trimIndent(vararg arguments: Any): String
fun CharSequence.trimStart(vararg arguments: Any): String
fun CharSequence.trimEnd(vararg arguments: Any): String
fun CharSequence.lowercase(vararg arguments: Any): String
fun CharSequence.uppercase(vararg arguments: Any): String
fun CharSequence.take(vararg arguments: Any): String
fun CharSequence.drop(vararg arguments: Any): String
fun CharSequence.dropLast(vararg arguments: Any): String
fun CharSequence.removePrefix(vararg arguments: Any): String
fun CharSequence.removeSuffix(vararg arguments: Any): String
fun CharSequence.substringBefore(vararg arguments: Any): String
fun CharSequence.substringAfter(vararg arguments: Any): String
fun CharSequence.padStart(vararg arguments: Any): String
fun CharSequence.padEnd(vararg arguments: Any): String
fun CharSequence.orEmpty(vararg arguments: Any): String
