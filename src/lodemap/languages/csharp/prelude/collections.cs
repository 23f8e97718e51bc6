// Collections, and the LINQ operators that hand their elements on.
namespace System;

interface IEnumerable {}
interface IEnumerable<T> : IEnumerable { T __each(); IEnumerator<T> GetEnumerator(); }
interface IEnumerator<T> { T Current; }
interface IAsyncEnumerable<T> { T __each(); IAsyncEnumerable<T> ConfigureAwait(bool onContext); IAsyncEnumerable<T> WithCancellation(CancellationToken token); }
interface IQueryable<T> : IEnumerable<T> {}
interface IOrderedQueryable<T> : IQueryable<T> {}
interface IGrouping<K, T> : IEnumerable<T> { K Key; }
interface ILookup<K, T> : IEnumerable<IGrouping<K, T>> { IEnumerable<T> this[K key] { get; } }
interface IReadOnlyCollection<T> : IEnumerable<T> { int Count; }
interface IReadOnlyList<T> : IReadOnlyCollection<T> { T this[int index] { get; } }
interface ICollection<T> : IEnumerable<T> { int Count; void Add(T item); bool Remove(T item); bool Contains(T item); }
interface IList<T> : ICollection<T> { T this[int index] { get; } }
interface ISet<T> : ICollection<T> {}

class Array<T> : IList<T>, IReadOnlyList<T> { int Length; Span<T> AsSpan(params int[] range); }
class __Collection<T> : IEnumerable<T> {}
class Array { static T[] Empty<T>(); }
class Span<T> { T __each(); T this[int index] { get; } int Length; }
class ReadOnlySpan<T> { T __each(); T this[int index] { get; } int Length; }
class Collection<T> : IList<T>, IReadOnlyList<T> {}
class ReadOnlyCollection<T> : IList<T>, IReadOnlyList<T> {}
class ObservableCollection<T> : Collection<T> {}
class ImmutableArray<T> : IList<T>, IReadOnlyList<T> {}
class ImmutableList<T> : IList<T>, IReadOnlyList<T> {}
class HashSet<T> : ISet<T>, IReadOnlyCollection<T> {}
class Stack<T> : IReadOnlyCollection<T> { void Push(T item); T Pop(); T Peek(); bool TryPop(out T item); bool TryPeek(out T item); }
class Queue<T> : IReadOnlyCollection<T> { void Enqueue(T item); T Dequeue(); T Peek(); bool TryDequeue(out T item); }
class ConcurrentQueue<T> : Queue<T> {}
class List<T> : IList<T>, IReadOnlyList<T>
{
    void AddRange(IEnumerable<T> items);
    void ForEach(Action<T> action);
    void Sort(Comparison<T> order);
    T Find(Predicate<T> test);
    List<T> FindAll(Predicate<T> test);
    int FindIndex(Predicate<T> test);
    bool Exists(Predicate<T> test);
    int RemoveAll(Predicate<T> test);
    ReadOnlyCollection<T> AsReadOnly();
}

class KeyValuePair<K, V> { K Key, __part0; V Value, __part1; }
interface IReadOnlyDictionary<K, V> : IReadOnlyCollection<KeyValuePair<K, V>>
{
    V this[K key] { get; }
    ICollection<K> Keys;
    ICollection<V> Values;
    bool TryGetValue(K key, out V value);
    V GetValueOrDefault(K key, V otherwise = default);
}
interface IDictionary<K, V> : IReadOnlyDictionary<K, V>, ICollection<KeyValuePair<K, V>> { void Add(K key, V value); bool Remove(K key); bool ContainsKey(K key); }
class Dictionary<K, V> : IDictionary<K, V> {}
class SortedDictionary<K, V> : IDictionary<K, V> {}
class ImmutableDictionary<K, V> : IDictionary<K, V> {}
class ConcurrentDictionary<K, V> : IDictionary<K, V> { V GetOrAdd(K key, Func<K, V> make); bool TryRemove(K key, out V value); }

static class Enumerable
{
    static IEnumerable<T> Empty<T>();
    static IEnumerable<int> Range(int start, int count);
    static IEnumerable<T> Repeat<T>(T item, int count);
    static IEnumerable<T> Cast<T>(this IEnumerable items);
    static IEnumerable<T> OfType<T>(this IEnumerable items);
    static IEnumerable<R> Select<T, R>(this IEnumerable<T> items, Func<T, R> map);
    static IEnumerable<R> Select<T, R>(this IEnumerable<T> items, Func<T, int, R> map);
    static IEnumerable<R> SelectMany<T, R>(this IEnumerable<T> items, Func<T, IEnumerable<R>> map);
    static IEnumerable<R> Zip<T, U, R>(this IEnumerable<T> items, IEnumerable<U> others, Func<T, U, R> map);
    static IEnumerable<R> Join<T, U, K, R>(this IEnumerable<T> items, IEnumerable<U> others, Func<T, K> key, Func<U, K> otherKey, Func<T, U, R> map);
    static IEnumerable<IGrouping<K, T>> GroupBy<T, K>(this IEnumerable<T> items, Func<T, K> key);
    static ILookup<K, T> ToLookup<T, K>(this IEnumerable<T> items, Func<T, K> key);
    static Dictionary<K, T> ToDictionary<T, K>(this IEnumerable<T> items, Func<T, K> key);
    static Dictionary<K, V> ToDictionary<T, K, V>(this IEnumerable<T> items, Func<T, K> key, Func<T, V> value, object comparer = null);
    static R Aggregate<T, R>(this IEnumerable<T> items, R seed, Func<R, T, R> fold);
    static List<T> ToList<T>(this IEnumerable<T> items);
    static T[] ToArray<T>(this IEnumerable<T> items);
    static HashSet<T> ToHashSet<T>(this IEnumerable<T> items);
    static T ElementAt<T>(this IEnumerable<T> items, int index);
    static int Count<T>(this IEnumerable<T> items, Func<T, bool> test = null);
    static bool Any<T>(this IEnumerable<T> items, Func<T, bool> test = null);
    static bool All<T>(this IEnumerable<T> items, Func<T, bool> test = null);
    static T First<T>(this IEnumerable<T> items, Func<T, bool> test = null);
    static T FirstOrDefault<T>(this IEnumerable<T> items, Func<T, bool> test = null);
    static T Last<T>(this IEnumerable<T> items, Func<T, bool> test = null);
    static T LastOrDefault<T>(this IEnumerable<T> items, Func<T, bool> test = null);
    static T Single<T>(this IEnumerable<T> items, Func<T, bool> test = null);
    static T SingleOrDefault<T>(this IEnumerable<T> items, Func<T, bool> test = null);
    static R Sum<T, R>(this IEnumerable<T> items, Func<T, R> map = null);
    static R Min<T, R>(this IEnumerable<T> items, Func<T, R> map = null);
    static R Max<T, R>(this IEnumerable<T> items, Func<T, R> map = null);
    static T MinBy<T, K>(this IEnumerable<T> items, Func<T, K> key);
    static T MaxBy<T, K>(this IEnumerable<T> items, Func<T, K> key);
    static IEnumerable<T> Where<T>(this IEnumerable<T> items, Func<T, bool> test);
    static IEnumerable<T> TakeWhile<T>(this IEnumerable<T> items, Func<T, bool> test);
    static IEnumerable<T> SkipWhile<T>(this IEnumerable<T> items, Func<T, bool> test);
    static IEnumerable<T> OrderBy<T, K>(this IEnumerable<T> items, Func<T, K> key, object comparer = null);
    static IEnumerable<T> OrderByDescending<T, K>(this IEnumerable<T> items, Func<T, K> key, object comparer = null);
    static IEnumerable<T> ThenBy<T, K>(this IEnumerable<T> items, Func<T, K> key, object comparer = null);
    static IEnumerable<T> ThenByDescending<T, K>(this IEnumerable<T> items, Func<T, K> key, object comparer = null);
    static IEnumerable<T> DistinctBy<T, K>(this IEnumerable<T> items, Func<T, K> key, object comparer = null);
    static IEnumerable<T> Skip<T>(this IEnumerable<T> items, int count);
    static IEnumerable<T> Take<T>(this IEnumerable<T> items, int count);
    static IEnumerable<T> Concat<T>(this IEnumerable<T> items, IEnumerable<T> others);
    static IEnumerable<T> Union<T>(this IEnumerable<T> items, IEnumerable<T> others);
    static IEnumerable<T> Except<T>(this IEnumerable<T> items, IEnumerable<T> others);
    static IEnumerable<T> Intersect<T>(this IEnumerable<T> items, IEnumerable<T> others);
    static IEnumerable<T> Distinct<T>(this IEnumerable<T> items);
    static IEnumerable<T> Reverse<T>(this IEnumerable<T> items);
    static IEnumerable<T> AsEnumerable<T>(this IEnumerable<T> items);
    static IEnumerable<T> Append<T>(this IEnumerable<T> items, T item);
}
