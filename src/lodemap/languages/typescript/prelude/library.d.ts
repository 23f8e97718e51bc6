// The parts of the standard library that hand values back or type a callback.
// Quoted members in angle brackets are those of names.py. A member that is missing here is external.

interface Indexed$<T> { "<index>": T; "*": T }
interface Guard$<T> { "<is>": T }
interface Receiver$<T> { "<this>": T }

type Partial<T> = T;
type Required<T> = T;
type Readonly<T> = T;
type NonNullable<T> = T;
type NoInfer<T> = T;
type Pick<T, K> = T;
type Omit<T, K> = T;
type Exclude<T, U> = T;
type Extract<T, U> = T;
type Record<K, V> = Indexed$<V>;
type ReadonlyArray<T> = Array<T>;
type ArrayLike<T> = Array<T>;
type ReadonlyMap<K, V> = Map<K, V>;
type ReadonlySet<T> = Set<T>;
type AsyncIterable<T> = Iterable<T>;
type PromiseLike<T> = Promise<T>;

interface Iterable<T> { [Symbol.iterator](): Iterator<T> }
interface IteratorResult<T> { value: T }
interface Iterator<T> extends Iterable<T> {
  "<next>"(): T;
  next(): IteratorResult<T>;
  map<U>(callback: (value: T) => U): Iterator<U>;
  filter(callback: (value: T) => unknown): Iterator<T>;
  find(callback: (value: T) => unknown): T;
  forEach(callback: (value: T) => void): void;
  toArray(): T[];
}
interface IterableIterator<T> extends Iterator<T> {}
interface Generator<T> extends Iterator<T> {}
interface AsyncIterator<T> extends Iterable<T> {
  next(): Promise<IteratorResult<T>>;
}
interface AsyncIterableIterator<T> extends AsyncIterator<T> {}
interface AsyncGenerator<T> extends AsyncIterator<T> {}

declare class String implements Iterable<string> {
  "<index>": string;
  split(separator: unknown, limit?: number): string[];
}

declare class Array<T> implements Iterable<T> {
  constructor(...items: T[]);
  static from<T>(items: Iterable<T>): T[];
  static from<T, U>(items: Iterable<T>, callback: (value: T, index: number) => U): U[];
  static isArray(value: unknown): value is unknown[];
  static of<T>(...items: T[]): T[];
  "<index>": T;
  at(index: number): T;
  pop(): T;
  shift(): T;
  push(...items: T[]): number;
  unshift(...items: T[]): number;
  concat(...items: unknown[]): T[];
  slice(start?: number, end?: number): T[];
  splice(start: number, count?: number, ...items: T[]): T[];
  toSpliced(start: number, count?: number, ...items: T[]): T[];
  with(index: number, value: T): T[];
  reverse(): T[];
  toReversed(): T[];
  fill<U>(value: U): U[];
  sort(compare?: (a: T, b: T) => number): T[];
  toSorted(compare?: (a: T, b: T) => number): T[];
  find(callback: (value: T, index: number, all: T[]) => unknown): T;
  findLast(callback: (value: T, index: number, all: T[]) => unknown): T;
  findIndex(callback: (value: T, index: number, all: T[]) => unknown): number;
  findLastIndex(callback: (value: T, index: number, all: T[]) => unknown): number;
  some(callback: (value: T, index: number, all: T[]) => unknown): boolean;
  every(callback: (value: T, index: number, all: T[]) => unknown): boolean;
  forEach(callback: (value: T, index: number, all: T[]) => void): void;
  filter(callback: (value: T, index: number, all: T[]) => unknown): T[];
  map<U>(callback: (value: T, index: number, all: T[]) => U): U[];
  flatMap<U>(callback: (value: T, index: number, all: T[]) => U | U[]): U[];
  flat(depth?: number): unknown[];
  reduce(callback: (sum: T, value: T, index: number) => T): T;
  reduce<U>(callback: (sum: U, value: T, index: number) => U, start: U): U;
  reduceRight(callback: (sum: T, value: T, index: number) => T): T;
  reduceRight<U>(callback: (sum: U, value: T, index: number) => U, start: U): U;
  values(): Iterator<T>;
  entries(): Iterator<[number, T]>;
}

declare class Map<K, V> implements Iterable<[K, V]> {
  constructor(entries?: Iterable<[K, V]>);
  get(key: K): V;
  set(key: K, value: V): this;
  forEach(callback: (value: V, key: K) => void): void;
  keys(): Iterator<K>;
  values(): Iterator<V>;
  entries(): Iterator<[K, V]>;
}
declare class WeakMap<K, V> extends Map<K, V> {}

declare class Set<T> implements Iterable<T> {
  constructor(items?: Iterable<T>);
  add(value: T): this;
  forEach(callback: (value: T) => void): void;
  keys(): Iterator<T>;
  values(): Iterator<T>;
}

declare class WeakRef<T> {
  constructor(target: T);
  deref(): T;
}

declare class Promise<T> {
  constructor(start: (resolve: (value: T) => void, reject: (reason: unknown) => void) => void);
  static resolve<T>(value?: T | Promise<T>): Promise<T>;
  static all<T>(values: Iterable<T | Promise<T>>): Promise<T[]>;
  static race<T>(values: Iterable<T | Promise<T>>): Promise<T>;
  static any<T>(values: Iterable<T | Promise<T>>): Promise<T>;
  static allSettled<T>(values: Iterable<T | Promise<T>>): Promise<IteratorResult<T>[]>;
  "<awaited>": T;
  then<U>(done?: (value: T) => U | Promise<U>, failed?: (reason: unknown) => unknown): Promise<U>;
  catch(failed: (reason: unknown) => unknown): Promise<T>;
  finally(callback: () => void): Promise<T>;
}

declare class Object {
  static create<T>(prototype: T, properties?: unknown): T;
  static freeze<T>(value: T): T;
  static seal<T>(value: T): T;
  static defineProperty<T>(target: T, key: unknown, descriptor: unknown): T;
  static keys(value: unknown): string[];
  static values<T>(value: Indexed$<T>): T[];
  static entries<T>(value: Indexed$<T>): [string, T][];
  static fromEntries<T>(entries: Iterable<[unknown, T]>): Indexed$<T>;
}

declare const Proxy: { new <T>(target: T, handler: unknown): T };
declare function structuredClone<T>(value: T): T;
