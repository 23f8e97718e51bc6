// Primitives, delegates and tasks. A name that starts with two underscores stands for syntax.
namespace System;

class Object { string ToString(); bool Equals(object other); static bool Equals(object a, object b); int GetHashCode(); Type GetType(); object MemberwiseClone(); }
class Void {}
class __Null {}
class __Reference<T> { T __unwrapped; }
class Type { string Name; string FullName; Type BaseType; Type MakeGenericType(params Type[] arguments); Type[] GetGenericArguments(); }
class CancellationToken { static CancellationToken None; }
class Activator { static T CreateInstance<T>(); }

class Boolean : __Number<bool> {}
class __NullableBoolean : Nullable<bool> {}
class Char : __Number<char> {}
class __NullableChar : Nullable<char> {}
class SByte : __Number<sbyte> {}
class __NullableSByte : Nullable<sbyte> {}
class Byte : __Number<byte> {}
class __NullableByte : Nullable<byte> {}
class Int16 : __Number<short> {}
class __NullableInt16 : Nullable<short> {}
class UInt16 : __Number<ushort> {}
class __NullableUInt16 : Nullable<ushort> {}
class Int32 : __Number<int> {}
class __NullableInt32 : Nullable<int> {}
class UInt32 : __Number<uint> {}
class __NullableUInt32 : Nullable<uint> {}
class Int64 : __Number<long> {}
class __NullableInt64 : Nullable<long> {}
class UInt64 : __Number<ulong> {}
class __NullableUInt64 : Nullable<ulong> {}
class Single : __Number<float> {}
class __NullableSingle : Nullable<float> {}
class Double : __Number<double> {}
class __NullableDouble : Nullable<double> {}
class Decimal : __Number<decimal> {}
class __NullableDecimal : Nullable<decimal> {}
class __Number<T> { static T MinValue, MaxValue; static T Parse(params object[] text); string ToString(params object[] format); }
class Nullable<T> { T Value, __unwrapped; bool HasValue; T GetValueOrDefault(T otherwise = default); }

class String : IEnumerable<char>
{
    static string Empty;
    int Length;
    char this[int index] { get; }
    static string Format(params object[] parts);
    static string Join(params object[] parts);
    static string Concat(params object[] parts);
    string Substring(int start, int length = 0);
    string Replace(params object[] parts);
    string Trim(params char[] characters);
    ReadOnlySpan<char> AsSpan(params int[] range);
    string ToLower();
    string ToUpper();
    string[] Split(params object[] separators);
    bool Contains(params object[] part);
}

delegate void Action();
delegate void Action<A>(A a);
delegate void Action<A, B>(A a, B b);
delegate void Action<A, B, C>(A a, B b, C c);
delegate void Action<A, B, C, D>(A a, B b, C c, D d);
delegate R Func<R>();
delegate R Func<A, R>(A a);
delegate R Func<A, B, R>(A a, B b);
delegate R Func<A, B, C, R>(A a, B b, C c);
delegate R Func<A, B, C, D, R>(A a, B b, C c, D d);
delegate bool Predicate<T>(T item);
delegate int Comparison<T>(T a, T b);
delegate void EventHandler<T>(object sender, T arguments);

class Lazy<T> { Lazy(Func<T> make, object mode = null); T Value; }
class ThreadLocal<T> : Lazy<T> {}
class AsyncLocal<T> { T Value; }
class WeakReference<T> { bool TryGetTarget(out T target); }
class Tuple<A, B> { A Item1, __part0; B Item2, __part1; }

class Task
{
    static Task CompletedTask;
    static Task<T> FromResult<T>(T result);
    static Task<T> Run<T>(Func<T> work, CancellationToken token = default);
    static Task<T> Run<T>(Func<Task<T>> work, CancellationToken token = default);
    static Task<T[]> WhenAll<T>(params Task<T>[] tasks);
    static Task<T[]> WhenAll<T>(IEnumerable<Task<T>> tasks);
}
class Task<T> : Task, __Awaitable<T> {}
class ValueTask<T> : __Awaitable<T> { Task<T> AsTask(); }
class TaskCompletionSource<T> { Task<T> Task; }
interface __Awaitable<T>
{
    T __await, Result;
    __Awaitable<T> ConfigureAwait(bool onContext);
    __Awaitable<T> GetAwaiter();
    T GetResult();
}
