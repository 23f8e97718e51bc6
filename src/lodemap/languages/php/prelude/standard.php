<?php
// The parts of the standard library that hand a program's own values back. `__array` stands for arrays.

/** @template K @template V */
interface Traversable {
    /** @return static */ function getIterator() {}
    /** @return V */ function current() {}
}
/** @template K @template V @extends Traversable<K, V> */
interface Iterator extends Traversable {}
/** @template K @template V @extends Traversable<K, V> */
interface IteratorAggregate extends Traversable {
    /** @return Traversable<K, V> */ function getIterator() {}
}
/** @template K @template V */
interface ArrayAccess {
    /** @return V */ function offsetGet() {}
}
/** @template K @template V @extends Traversable<K, V> */
class Generator extends Traversable {}
/** @template V @extends Traversable<int, V> */
class __array extends Traversable {
    /** @return V */ function offsetGet() {}
}
/** @template K @template V @extends __array<V> */
class ArrayIterator extends __array {
    /** @param V[] $array */ function __construct($array) {}
}
/** @template K @template V @extends __array<V> */
class ArrayObject extends __array {
    /** @param V[] $array */ function __construct($array) {}
}
/** @template V @extends __array<V> */
class SplDoublyLinkedList extends __array {
    /** @return V */ function pop() {}
    /** @return V */ function shift() {}
    /** @return V */ function top() {}
    /** @return V */ function bottom() {}
    /** @return V */ function dequeue() {}
}
/** @template V @extends SplDoublyLinkedList<V> */
class SplStack extends SplDoublyLinkedList {}
/** @template V @extends SplDoublyLinkedList<V> */
class SplQueue extends SplDoublyLinkedList {}
/** @template K @template V @extends Traversable<int, K> */
class SplObjectStorage extends Traversable {
    /** @return V */ function offsetGet() {}
}
/** @template K @template V @extends __array<V> */
class WeakMap extends __array {}
/** @template V */
class WeakReference {
    /** @return V */ function get() {}
}
interface BackedEnum {
    /** @return static */ function from() {}
    /** @return static */ function tryFrom() {}
    /** @return static[] */ function cases() {}
}

/** @template V @param V[] $array @return V */ function array_pop($array) {}
/** @template V @param V[] $array @return V */ function array_shift($array) {}
/** @template V @param V[] $array @return V */ function array_first($array) {}
/** @template V @param V[] $array @return V */ function array_last($array) {}
/** @template V @param V[] $array @return V */ function current($array) {}
/** @template V @param V[] $array @return V */ function end($array) {}
/** @template V @param V[] $array @return V */ function next($array) {}
/** @template V @param V[] $array @return V */ function prev($array) {}
/** @template V @param V[] $array @return V */ function reset($array) {}
/** @template V @param V[] $array @return V[] */ function array_values($array) {}
/** @template V @param V[] $array @return V[] */ function array_reverse($array) {}
/** @template V @param V[] $array @return V[] */ function array_slice($array) {}
/** @template V @param V[] $array @return V[] */ function array_splice($array) {}
/** @template V @param V[] $array @return V[] */ function array_unique($array) {}
/** @template V @param V[] $array @return V[] */ function array_diff($array) {}
/** @template V @param V[] $array @return V[] */ function array_diff_key($array) {}
/** @template V @param V[] $array @return V[] */ function array_intersect_key($array) {}
/** @template V @param V[] $array @return V[] */ function array_merge($array) {}
/** @template V @param V[] $array @return V[] */ function array_replace($array) {}
/** @template V @param Traversable<V> $iterator @return V[] */ function iterator_to_array($iterator) {}
/** @template V @param V[] $array @param callable(V): bool $callback @return V[] */ function array_filter($array, $callback) {}
/** @template V @param V[] $array @param callable(V): bool $callback @return V */ function array_find($array, $callback) {}
/** @template V @param V[] $array @param callable(V): bool $callback */ function array_walk($array, $callback) {}
/** @template V @param V[] $array @param callable(V): bool $callback */ function array_any($array, $callback) {}
/** @template V @param V[] $array @param callable(V): bool $callback */ function array_all($array, $callback) {}
/** @template V @param V[] $array @param callable(V, V): int $callback */ function usort($array, $callback) {}
/** @template V @param V[] $array @param callable(V, V): int $callback */ function uasort($array, $callback) {}
/** @template V @template R @param callable(V): R $callback @param V[] $array @return R[] */ function array_map($callback, $array) {}
/** @template V @template R @param V[] $array @param callable(R, V): R $callback @param R $initial @return R */ function array_reduce($array, $callback, $initial) {}
/** @template V @param V $object @return class-string<V> */ function get_class($object) {}
function unserialize($data): mixed {}
