// Collections. A sequence and a flow pass for lists, since only their elements matter.

fun <T> listOf(vararg items: T): List<T>
fun <T> mutableListOf(vararg items: T): List<T>
fun <T> arrayListOf(vararg items: T): List<T>
fun <T> listOfNotNull(vararg items: T): List<T>
fun <T> emptyList(vararg items: T): List<T>
fun <T> setOf(vararg items: T): Set<T>
fun <T> mutableSetOf(vararg items: T): Set<T>
fun <T> hashSetOf(vararg items: T): Set<T>
fun <T> linkedSetOf(vararg items: T): Set<T>
fun <T> emptySet(vararg items: T): Set<T>
fun <K, V> mapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> mutableMapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> hashMapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> linkedMapOf(vararg pairs: Pair<K, V>): Map<K, V>
fun <K, V> emptyMap(vararg pairs: Pair<K, V>): Map<K, V>
fun <T> arrayOf(vararg items: T): Array<T>
fun <T> sequenceOf(vararg items: T): Sequence<T>
fun <T> generateSequence(seed: T, next: (T) -> T): Sequence<T>
fun <T> sequence(block: SequenceScope<T>.() -> Unit): Sequence<T>
fun <T> buildList(block: List<T>.() -> Unit): List<T>
fun <T> List(size: Int, item: (Int) -> T): List<T>

val Collection<*>.size: Int
val Array<*>.size: Int
fun <T> Array<T>.get(index: Int): T
fun <T> List<T>.component1(): T
fun <T> List<T>.component2(): T
fun <T> List<T>.component3(): T
fun <T> List<T>.removeAt(index: Int): T
fun <T> List<T>.getOrNull(index: Int): T
fun <T> Collection<T>.toTypedArray(): Array<T>
fun <T> Iterable<T>.forEach(action: (T) -> Unit)
fun <T> Array<T>.forEach(action: (T) -> Unit)
fun <T> Iterable<T>.forEachIndexed(action: (Int, T) -> Unit)
fun <T> Iterable<T>.first(test: (T) -> Any = null): T
fun <T> Iterable<T>.firstOrNull(test: (T) -> Any = null): T
fun <T> Iterable<T>.last(test: (T) -> Any = null): T
fun <T> Iterable<T>.lastOrNull(test: (T) -> Any = null): T
fun <T> Iterable<T>.single(test: (T) -> Any = null): T
fun <T> Iterable<T>.singleOrNull(test: (T) -> Any = null): T
fun <T> Iterable<T>.find(test: (T) -> Any = null): T
fun <T> Iterable<T>.findLast(test: (T) -> Any = null): T
fun <T> Iterable<T>.minByOrNull(test: (T) -> Any = null): T
fun <T> Iterable<T>.maxByOrNull(test: (T) -> Any = null): T
fun <T> Iterable<T>.minBy(test: (T) -> Any = null): T
fun <T> Iterable<T>.maxBy(test: (T) -> Any = null): T
fun <T> Array<T>.first(test: (T) -> Any = null): T
fun <T> Iterable<T>.any(test: (T) -> Boolean = null): Boolean
fun <T> Iterable<T>.all(test: (T) -> Boolean = null): Boolean
fun <T> Iterable<T>.none(test: (T) -> Boolean = null): Boolean
fun <T> Iterable<T>.count(test: (T) -> Boolean = null): Int
fun <T> Iterable<T>.indexOfFirst(test: (T) -> Boolean = null): Int
fun <T> Iterable<T>.indexOfLast(test: (T) -> Boolean = null): Int
fun <T> Iterable<T>.filter(test: (T) -> Any): List<T>
fun <T> Array<T>.filter(test: (T) -> Any): List<T>
fun <T> Iterable<T>.filterNot(test: (T) -> Any): List<T>
fun <T> Iterable<T>.takeWhile(test: (T) -> Any): List<T>
fun <T> Iterable<T>.dropWhile(test: (T) -> Any): List<T>
fun <T> Iterable<T>.sortedBy(test: (T) -> Any): List<T>
fun <T> Iterable<T>.sortedByDescending(test: (T) -> Any): List<T>
fun <T> Iterable<T>.distinctBy(test: (T) -> Any): List<T>
fun <T> Iterable<T>.onEach(test: (T) -> Any): List<T>
fun <T> Iterable<T>.toList(): List<T>
fun <T> Iterable<T>.asSequence(): List<T>
fun <T> Array<T>.toList(): List<T>
fun <T> Array<T>.asSequence(): List<T>
fun <T> Iterable<T>.toMutableList(): List<T>
fun <T> Iterable<T>.filterNotNull(): List<T>
fun <T> Iterable<T>.distinct(): List<T>
fun <T> Iterable<T>.reversed(): List<T>
fun <T> Iterable<T>.asReversed(): List<T>
fun <T> Iterable<T>.sorted(): List<T>
fun <T> Iterable<T>.orEmpty(): List<T>
fun <T> Array<T>.asList(): List<T>
fun <T> Iterable<T>.toSet(): Set<T>
fun <T> Iterable<T>.toMutableSet(): Set<T>
fun <T> Iterable<T>.take(other: Any): List<T>
fun <T> Iterable<T>.takeLast(other: Any): List<T>
fun <T> Iterable<T>.drop(other: Any): List<T>
fun <T> Iterable<T>.dropLast(other: Any): List<T>
fun <T> Iterable<T>.sortedWith(other: Any): List<T>
fun <T> Iterable<T>.plus(other: Any): List<T>
fun <T> Iterable<T>.minus(other: Any): List<T>
fun <T, R> Iterable<T>.map(transform: (T) -> R): List<R>
fun <T, R> Array<T>.map(transform: (T) -> R): List<R>
fun <T, R> Iterable<T>.mapNotNull(transform: (T) -> R): List<R>
fun <T, R> Iterable<T>.sumOf(transform: (T) -> R): R
fun <T, R> Iterable<T>.maxOf(transform: (T) -> R): R
fun <T, R> Iterable<T>.minOf(transform: (T) -> R): R
fun <T, R> Iterable<T>.maxOfOrNull(transform: (T) -> R): R
fun <T, R> Iterable<T>.firstNotNullOfOrNull(transform: (T) -> R): R
fun <R> Iterable<*>.filterIsInstance(): List<R>
fun <T, R> Iterable<T>.mapIndexed(transform: (Int, T) -> R): List<R>
fun <T, R> Iterable<T>.flatMap(transform: (T) -> Iterable<R>): List<R>
fun <T, R, C> Iterable<T>.mapTo(destination: C, transform: (T) -> R): C
fun <T, R> Iterable<T>.fold(initial: R, operation: (R, T) -> R): R
fun <T, R> Iterable<T>.zip(other: Iterable<R>): List<Pair<T, R>>
fun <T> Iterable<Iterable<T>>.flatten(): List<T>
fun <T> Iterable<T>.reduce(operation: (T, T) -> T): T
fun <T> Iterable<T>.withIndex(): List<IndexedValue<T>>
fun <T> Iterable<T>.partition(test: (T) -> Boolean): Pair<List<T>, List<T>>
fun <T, K> Iterable<T>.groupBy(key: (T) -> K): Map<K, List<T>>
fun <T, K> Iterable<T>.associateBy(key: (T) -> K): Map<K, T>
fun <T, V> Iterable<T>.associateWith(value: (T) -> V): Map<T, V>
fun <T, K, V> Iterable<T>.associate(transform: (T) -> Pair<K, V>): Map<K, V>
fun <K, V> Iterable<Pair<K, V>>.toMap(): Map<K, V>
fun <T> Iterable<T>.joinToString(
    separator: Any = null, prefix: Any = null, postfix: Any = null, limit: Any = null, transform: (T) -> Any = null,
): String

val <K, V> Map<K, V>.keys: Set<K>
val <K, V> Map<K, V>.values: Collection<V>
val <K, V> Map<K, V>.entries: Set<Map.Entry<K, V>>
fun <K, V> Map<K, V>.iterator(): Iterator<Map.Entry<K, V>>
fun <K, V> Map<K, V>.getValue(key: K): V
fun <K, V> Map<K, V>.getOrPut(key: K, otherwise: () -> V): V
fun <K, V> Map<K, V>.getOrElse(key: K, otherwise: () -> V): V
fun <K, V> Map<K, V>.toMutableMap(): Map<K, V>
fun <K, V> Map<K, V>.toList(): List<Pair<K, V>>
fun <K, V> Map<K, V>.forEach(action: (Map.Entry<K, V>) -> Unit)
fun <K, V> Map<K, V>.filter(test: (Map.Entry<K, V>) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.filterKeys(test: (K) -> Boolean): Map<K, V>
fun <K, V> Map<K, V>.filterValues(test: (V) -> Boolean): Map<K, V>
fun <K, V, R> Map<K, V>.map(transform: (Map.Entry<K, V>) -> R): List<R>
fun <K, V, R> Map<K, V>.mapValues(transform: (Map.Entry<K, V>) -> R): Map<K, R>
fun <K, V> Map.Entry<K, V>.component1(): K
fun <K, V> Map.Entry<K, V>.component2(): V
