// The few classes of Guava, JUnit and Mockito that hand a program's values back.
package com.google.common.collect;

import java.util.*;
import java.util.stream.Collector;

class ImmutableCollection<E> extends AbstractCollection<E> { ImmutableList<E> asList(); }
class ImmutableList<E> extends ImmutableCollection<E> implements List<E> {
    static class Builder<E> { Builder<E> add(E... items); Builder<E> addAll(Iterable<E> items); ImmutableList<E> build(); }
    static <T> ImmutableList<T> of(T... items); static <T> ImmutableList<T> copyOf(Iterable<T> items); static <T> ImmutableList<T> copyOf(T[] items);
    static <T> Builder<T> builder(); static <T> Collector<T, ?, ImmutableList<T>> toImmutableList(); ImmutableList<E> reverse();
}
class ImmutableSet<E> extends ImmutableCollection<E> implements Set<E> {
    static class Builder<E> { Builder<E> add(E... items); Builder<E> addAll(Iterable<E> items); ImmutableSet<E> build(); }
    static <T> ImmutableSet<T> of(T... items); static <T> ImmutableSet<T> copyOf(Iterable<T> items); static <T> ImmutableSet<T> copyOf(T[] items);
    static <T> Builder<T> builder(); static <T> Collector<T, ?, ImmutableSet<T>> toImmutableSet();
}
class ImmutableMap<K, V> implements Map<K, V> {
    static class Builder<K, V> { Builder<K, V> put(K key, V value); Builder<K, V> putAll(Map<K, V> map); ImmutableMap<K, V> build(); }
    static <A, B> ImmutableMap<A, B> of(); static <A, B> ImmutableMap<A, B> of(A key, B value, Object... more);
    static <A, B> ImmutableMap<A, B> copyOf(Map<A, B> map); static <A, B> Builder<A, B> builder();
}
interface Multimap<K, V> { Collection<V> get(K key); Collection<V> values(); Set<K> keySet(); }
class Iterables { static <T> T getOnlyElement(Iterable<T> items); static <T> T getLast(Iterable<T> items); static <T> T get(Iterable<T> items, int at); }
class Lists { static <T> ArrayList<T> newArrayList(T... items); static <T> ArrayList<T> newArrayList(Iterable<T> items); }

package com.google.common.base;

class Preconditions { static <T> T checkNotNull(T value, Object... message); }

package org.junit;

class Assert { static <T> T assertThrows(Class<T> type, Object code); }

package org.junit.jupiter.api;

class Assertions {
    static <T> T assertThrows(Class<T> type, Object... code); static <T> T assertInstanceOf(Class<T> type, Object... value);
}

package org.mockito;

class Mockito { static <T> T mock(Class<T> type, Object... settings); static <T> T spy(T value); static <T> T verify(T mock, Object... mode); }
class ArgumentCaptor<T> { T getValue(); T capture(); List<T> getAllValues(); }
