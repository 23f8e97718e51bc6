// Collections, functions, streams and futures.
package java.util;

import java.util.function.*;
import java.util.stream.*;

interface Iterator<E> { E next(); boolean hasNext(); void forEachRemaining(Consumer<E> action); }
interface ListIterator<E> extends Iterator<E> { E previous(); }
interface Enumeration<E> { E nextElement(); boolean hasMoreElements(); }
interface Spliterator<E> {}
interface Collection<E> extends Iterable<E> {
    int size(); boolean isEmpty(); boolean contains(Object o); boolean add(E e); boolean remove(Object o);
    Stream<E> stream(); Stream<E> parallelStream(); boolean removeIf(Predicate<E> test);
    Object[] toArray(); <T> T[] toArray(T[] into); <T> T[] toArray(IntFunction<T[]> maker);
}
interface List<E> extends Collection<E> {
    E get(int at); E set(int at, E e); E remove(int at); void add(int at, E e); E getFirst(); E getLast(); E removeFirst(); E removeLast();
    int indexOf(Object o); List<E> subList(int from, int to); List<E> reversed(); ListIterator<E> listIterator(int... at);
    void sort(Comparator<E> order); void replaceAll(UnaryOperator<E> f);
    static <T> List<T> of(T... items); static <T> List<T> copyOf(Iterable<T> items);
}
interface Set<E> extends Collection<E> { static <T> Set<T> of(T... items); static <T> Set<T> copyOf(Iterable<T> items); }
interface SortedSet<E> extends Set<E> { E first(); E last(); }
interface NavigableSet<E> extends SortedSet<E> { E floor(E e); E ceiling(E e); E lower(E e); E higher(E e); E pollFirst(); E pollLast(); }
interface Queue<E> extends Collection<E> { boolean offer(E e); E peek(); E poll(); E remove(); E element(); }
interface Deque<E> extends Queue<E> {
    void push(E e); E pop(); E getFirst(); E getLast(); E peekFirst(); E peekLast(); E pollFirst(); E pollLast(); E removeFirst(); E removeLast();
    Iterator<E> descendingIterator();
}
class AbstractCollection<E> implements Collection<E> {}
class AbstractList<E> extends AbstractCollection<E> implements List<E> {}
class AbstractQueue<E> extends AbstractCollection<E> implements Queue<E> {}
class AbstractSet<E> extends AbstractCollection<E> implements Set<E> {}
class ArrayList<E> extends AbstractList<E> { ArrayList() {} ArrayList(int room) {} ArrayList(Collection<E> items) {} }
class LinkedList<E> extends AbstractList<E> implements Deque<E> { LinkedList() {} LinkedList(Collection<E> items) {} }
class Vector<E> extends AbstractList<E> { E elementAt(int at); E firstElement(); E lastElement(); Enumeration<E> elements(); }
class Stack<E> extends Vector<E> { E peek(); E pop(); E push(E e); }
class ArrayDeque<E> extends AbstractCollection<E> implements Deque<E> {}
class PriorityQueue<E> extends AbstractCollection<E> implements Queue<E> { PriorityQueue() {} PriorityQueue(Comparator<E> order) {} }
class HashSet<E> extends AbstractSet<E> { HashSet() {} HashSet(int room) {} HashSet(Collection<E> items) {} }
class LinkedHashSet<E> extends HashSet<E> { LinkedHashSet() {} LinkedHashSet(Collection<E> items) {} }
class TreeSet<E> extends AbstractSet<E> implements NavigableSet<E> { TreeSet() {} TreeSet(Comparator<E> order) {} TreeSet(Collection<E> items) {} }
class EnumSet<E> extends AbstractSet<E> {
    static <T> EnumSet<T> of(T... items); static <T> EnumSet<T> allOf(Class<T> type); static <T> EnumSet<T> noneOf(Class<T> type);
}
class ServiceLoader<S> implements Iterable<S> { static <T> ServiceLoader<T> load(Class<T> type, Object... loader); }

interface Map<K, V> {
    interface Entry<K, V> { K getKey(); V getValue(); }
    V get(Object key); V put(K key, V value); V remove(Object key); V putIfAbsent(K key, V value); V getOrDefault(Object key, V otherwise);
    V computeIfAbsent(K key, Function<K, V> f); V computeIfPresent(K key, BiFunction<K, V, V> f); V compute(K key, BiFunction<K, V, V> f);
    V merge(K key, V value, BiFunction<V, V, V> f); void forEach(BiConsumer<K, V> action); void replaceAll(BiFunction<K, V, V> f);
    int size(); boolean isEmpty(); boolean containsKey(Object key); Set<K> keySet(); Collection<V> values(); Set<Entry<K, V>> entrySet();
    static <A, B> Map<A, B> of(); static <A, B> Map<A, B> of(A key, B value, Object... more); static <A, B> Entry<A, B> entry(A key, B value);
    static <A, B> Map<A, B> copyOf(Map<A, B> map);
}
interface SortedMap<K, V> extends Map<K, V> { K firstKey(); K lastKey(); }
interface NavigableMap<K, V> extends SortedMap<K, V> {
    Entry<K, V> firstEntry(); Entry<K, V> lastEntry(); Entry<K, V> floorEntry(K key); Entry<K, V> ceilingEntry(K key);
}
class AbstractMap<K, V> implements Map<K, V> {}
class HashMap<K, V> extends AbstractMap<K, V> { HashMap() {} HashMap(int room) {} HashMap(Map<K, V> map) {} }
class LinkedHashMap<K, V> extends HashMap<K, V> {}
class TreeMap<K, V> extends AbstractMap<K, V> implements NavigableMap<K, V> {}
class EnumMap<K, V> extends AbstractMap<K, V> {}
class IdentityHashMap<K, V> extends AbstractMap<K, V> {}
class WeakHashMap<K, V> extends AbstractMap<K, V> {}
class Hashtable<K, V> implements Map<K, V> { Enumeration<K> keys(); Enumeration<V> elements(); }
class Properties extends Hashtable<Object, Object> { String getProperty(String... key); }

class Date { long getTime(); }
class Calendar { static Calendar getInstance(Object... where); int get(int field); Date getTime(); long getTimeInMillis(); }
class Locale { static Locale ROOT, US, ENGLISH; static Locale getDefault(); }
class TimeZone { static TimeZone getDefault(); static TimeZone getTimeZone(Object id); }
class Random { int nextInt(int... bound); long nextLong(); double nextDouble(); boolean nextBoolean(); }

interface Comparator<T> {
    int compare(T a, T b);
    default Comparator<T> reversed() {} default <U> Comparator<T> thenComparing(Function<T, U> key) {}
    default Comparator<T> thenComparingInt(ToIntFunction<T> key) {}
    static <A, U> Comparator<A> comparing(Function<A, U> key, Comparator<U>... order);
    static <A> Comparator<A> comparingInt(ToIntFunction<A> key); static <A> Comparator<A> comparingLong(ToLongFunction<A> key);
    static <A> Comparator<A> comparingDouble(ToDoubleFunction<A> key);
}
class Optional<T> {
    static <A> Optional<A> of(A value); static <A> Optional<A> ofNullable(A value); static <A> Optional<A> empty();
    T get(); T orElse(T other); T orElseGet(Supplier<T> other); T orElseThrow(Supplier<?>... error); boolean isPresent();
    void ifPresent(Consumer<T> action); void ifPresentOrElse(Consumer<T> action, Runnable otherwise); Stream<T> stream();
    Optional<T> filter(Predicate<T> test); Optional<T> or(Supplier<Optional<T>> other);
    <U> Optional<U> map(Function<T, U> f); <U> Optional<U> flatMap(Function<T, Optional<U>> f);
}
class Objects {
    static <T> T requireNonNull(T value, Object... message); static <T> T requireNonNullElse(T value, T other);
    static boolean equals(Object a, Object b); static int hash(Object... values); static String toString(Object... value);
}
class Arrays {
    static <T> List<T> asList(T... items); static <T> Stream<T> stream(T[] items, int... range); static <T> T[] copyOf(T[] items, int length);
    static <T> T[] copyOfRange(T[] items, int from, int to); static <T> void sort(T[] items, Comparator<T> order); static String toString(Object items);
}
class Collections {
    static <T> List<T> emptyList(); static <T> Set<T> emptySet(); static <K, V> Map<K, V> emptyMap();
    static <T> List<T> singletonList(T item); static <T> Set<T> singleton(T item); static <K, V> Map<K, V> singletonMap(K key, V value);
    static <T> List<T> unmodifiableList(List<T> items); static <T> Set<T> unmodifiableSet(Set<T> items);
    static <T> Collection<T> unmodifiableCollection(Collection<T> items); static <K, V> Map<K, V> unmodifiableMap(Map<K, V> map);
    static <T> void sort(List<T> items, Comparator<T> order);
    static <T> T min(Collection<T> items, Comparator<T>... order); static <T> T max(Collection<T> items, Comparator<T>... order);
}

package java.util.function;

interface Supplier<T> { T get(); }
interface Consumer<T> { void accept(T t); }
interface BiConsumer<T, U> { void accept(T t, U u); }
interface Function<T, R> { R apply(T t); default <V> Function<T, V> andThen(Function<R, V> f) {} static <A> Function<A, A> identity(); }
interface BiFunction<T, U, R> { R apply(T t, U u); }
interface UnaryOperator<T> extends Function<T, T> {}
interface BinaryOperator<T> extends BiFunction<T, T, T> {}
interface Predicate<T> {
    boolean test(T t);
    default Predicate<T> and(Predicate<T> other) {} default Predicate<T> or(Predicate<T> other) {} static <A> Predicate<A> not(Predicate<A> test);
}
interface BiPredicate<T, U> { boolean test(T t, U u); }
interface IntFunction<R> { R apply(int n); }
interface ToIntFunction<T> { int applyAsInt(T t); }
interface ToLongFunction<T> { long applyAsLong(T t); }
interface ToDoubleFunction<T> { double applyAsDouble(T t); }

package java.util.stream;

import java.util.*;

interface Stream<T> {
    static <A> Stream<A> of(A... items); static <A> Stream<A> concat(Stream<A> a, Stream<A> b);
    Stream<T> filter(Predicate<T> test); Stream<T> takeWhile(Predicate<T> test); Stream<T> dropWhile(Predicate<T> test);
    Stream<T> sorted(); Stream<T> sorted(Comparator<T> order); Stream<T> peek(Consumer<T> action);
    Stream<T> distinct(); Stream<T> limit(long n); Stream<T> skip(long n); Stream<T> parallel(); Stream<T> sequential();
    <R> Stream<R> map(Function<T, R> f); <R> Stream<R> flatMap(Function<T, Stream<R>> f);
    IntStream mapToInt(ToIntFunction<T> f); LongStream mapToLong(ToLongFunction<T> f); DoubleStream mapToDouble(ToDoubleFunction<T> f);
    void forEach(Consumer<T> action); void forEachOrdered(Consumer<T> action); long count();
    boolean anyMatch(Predicate<T> test); boolean allMatch(Predicate<T> test); boolean noneMatch(Predicate<T> test);
    Optional<T> findFirst(); Optional<T> findAny(); Optional<T> min(Comparator<T> order); Optional<T> max(Comparator<T> order);
    Optional<T> reduce(BinaryOperator<T> f); T reduce(T first, BinaryOperator<T> f);
    List<T> toList(); T[] toArray(Object maker); Iterator<T> iterator(); <R, A> R collect(Collector<T, A, R> collector);
}
interface IntStream {
    static IntStream range(int from, int to); static IntStream rangeClosed(int from, int to);
    <R> Stream<R> mapToObj(IntFunction<R> f); Stream<Integer> boxed(); int sum();
}
class StreamSupport { static <T> Stream<T> stream(Spliterator<T> items, boolean parallel); }
interface Collector<T, A, R> {}
class Collectors {
    static <T> Collector<T, ?, List<T>> toList(); static <T> Collector<T, ?, Set<T>> toSet();
    static <T> Collector<T, ?, List<T>> toUnmodifiableList(); static Collector<CharSequence, ?, String> joining(Object... parts);
    static <T, C> Collector<T, ?, C> toCollection(Supplier<C> maker);
    static <T, K, V> Collector<T, ?, Map<K, V>> toMap(Function<T, K> key, Function<T, V> value);
    static <T, K, V> Collector<T, ?, Map<K, V>> toMap(Function<T, K> key, Function<T, V> value, BinaryOperator<V> merge, Object... maker);
    static <T, K> Collector<T, ?, Map<K, List<T>>> groupingBy(Function<T, K> key);
    static <T, K, D> Collector<T, ?, Map<K, D>> groupingBy(Function<T, K> key, Collector<T, ?, D> next);
    static <T> Collector<T, ?, Map<Boolean, List<T>>> partitioningBy(Predicate<T> test);
    static <T, U, R> Collector<T, ?, R> mapping(Function<T, U> f, Collector<U, ?, R> next);
}

package java.util.concurrent;

class ExecutionException extends Exception {}
interface Callable<V> { V call(); }
interface Future<V> { V get(); V get(long time, TimeUnit unit); }
interface ExecutorService { <T> Future<T> submit(Callable<T> task); void shutdown(); }
interface CompletionStage<T> {
    <U> CompletableFuture<U> thenApply(Function<T, U> f); <U> CompletableFuture<U> thenCompose(Function<T, CompletionStage<U>> f);
    <U> CompletableFuture<U> handle(BiFunction<T, Throwable, U> f); CompletableFuture<Void> thenAccept(Consumer<T> action);
    CompletableFuture<T> whenComplete(BiConsumer<T, Throwable> action); CompletableFuture<T> exceptionally(Function<Throwable, T> f);
}
class CompletableFuture<T> implements Future<T>, CompletionStage<T> {
    static <U> CompletableFuture<U> supplyAsync(Supplier<U> supplier, Object... executor); static <U> CompletableFuture<U> completedFuture(U value);
    T join();
}
interface ConcurrentMap<K, V> extends Map<K, V> {}
class ConcurrentHashMap<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {}
class CopyOnWriteArrayList<E> implements List<E> {}
interface BlockingQueue<E> extends Queue<E> { E take(); E poll(long time, TimeUnit unit); }
class LinkedBlockingQueue<E> implements BlockingQueue<E> {}
class ConcurrentLinkedQueue<E> implements Queue<E> {}

package java.util.concurrent.atomic;

class AtomicInteger extends Number { int get(); int incrementAndGet(); int getAndIncrement(); }
class AtomicLong extends Number { long get(); long incrementAndGet(); long getAndIncrement(); }
class AtomicBoolean { boolean get(); }
class AtomicReference<V> { V get(); V getAndSet(V value); V updateAndGet(UnaryOperator<V> f); }
