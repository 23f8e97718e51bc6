// The parts of the standard library that hand a program's own values back, without their modules.
// `Slice` is `[T]` and `[T; N]`. `awaited` is `.await`, and `sliced` is `[a..b]`.
// `after_push` and `after_insert` type a local that started empty.

pub use Option::{None, Some};
pub use Result::{Err, Ok};

trait Clone { fn clone(&self) -> Self; }
trait Default { fn default() -> Self; }
trait Into<T> { fn into(self) -> T; }
trait TryInto<T> { fn try_into(self) -> Result<T>; }
trait AsRef<T> { fn as_ref(&self) -> T; }
trait AsMut<T> { fn as_mut(&self) -> T; }
trait Borrow<T> { fn borrow(&self) -> T; }
trait BorrowMut<T>: Borrow<T> { fn borrow_mut(&self) -> T; }
trait Future { type Output; fn awaited(self) -> Self::Output; }
trait Ord { fn min(self, other: Self) -> Self; fn max(self, other: Self) -> Self; }

fn replace<T>(place: T, value: T) -> T;
fn take<T>(place: T) -> T;
fn min<T>(one: T, other: T) -> T;
fn max<T>(one: T, other: T) -> T;
fn once<T>(value: T) -> Iter<T>;
fn repeat<T>(value: T) -> Iter<T>;
fn from_fn<T>(f: fn() -> Option<T>) -> Iter<T>;
fn successors<T>(first: Option<T>, f: fn(T) -> Option<T>) -> Iter<T>;

enum Option<T> { None, Some(T) }
impl<T> Option<T> {
    fn unwrap(self) -> T;
    fn expect(self) -> T;
    fn unwrap_or(self, other: T) -> T;
    fn unwrap_or_else(self, f: fn() -> T) -> T;
    fn unwrap_or_default(self) -> T;
    fn insert(self, value: T) -> T;
    fn get_or_insert(self, value: T) -> T;
    fn get_or_insert_with(self, f: fn() -> T) -> T;
    fn as_ref(self) -> Self;
    fn as_mut(self) -> Self;
    fn as_deref(self) -> Self;
    fn as_deref_mut(self) -> Self;
    fn cloned(self) -> Self;
    fn copied(self) -> Self;
    fn take(self) -> Self;
    fn replace(self, value: T) -> Self;
    fn or(self, other: Self) -> Self;
    fn or_else(self, f: fn() -> Self) -> Self;
    fn filter(self, f: fn(T)) -> Self;
    fn inspect(self, f: fn(T)) -> Self;
    fn is_some_and(self, f: fn(T)) -> bool;
    fn is_none_or(self, f: fn(T)) -> bool;
    fn map<U>(self, f: fn(T) -> U) -> Option<U>;
    fn map_or<U>(self, other: U, f: fn(T) -> U) -> U;
    fn map_or_else<U>(self, other: fn() -> U, f: fn(T) -> U) -> U;
    fn and_then<U>(self, f: fn(T) -> Option<U>) -> Option<U>;
    fn zip<U>(self, other: Option<U>) -> Option<(T, U)>;
    fn flatten(self) -> T;
    fn ok_or<E>(self, error: E) -> Result<T, E>;
    fn ok_or_else<E>(self, f: fn() -> E) -> Result<T, E>;
    fn iter(self) -> Iter<T>;
    fn iter_mut(self) -> Iter<T>;
}
impl<T> IntoIterator for Option<T> { type Item = T; }

enum Result<T, E> { Ok(T), Err(E) }
impl<T, E> Result<T, E> {
    fn unwrap(self) -> T;
    fn expect(self) -> T;
    fn unwrap_or(self, other: T) -> T;
    fn unwrap_or_else(self, f: fn(E) -> T) -> T;
    fn unwrap_or_default(self) -> T;
    fn unwrap_err(self) -> E;
    fn expect_err(self) -> E;
    fn ok(self) -> Option<T>;
    fn err(self) -> Option<E>;
    fn as_ref(self) -> Self;
    fn as_mut(self) -> Self;
    fn is_ok_and(self, f: fn(T)) -> bool;
    fn is_err_and(self, f: fn(E)) -> bool;
    fn inspect_err(self, f: fn(E)) -> Self;
    fn map<U>(self, f: fn(T) -> U) -> Result<U, E>;
    fn map_or<U>(self, other: U, f: fn(T) -> U) -> U;
    fn map_err<F>(self, f: fn(E) -> F) -> Result<T, F>;
    fn and_then<U>(self, f: fn(T) -> Result<U, E>) -> Result<U, E>;
    fn or_else<F>(self, f: fn(E) -> Result<T, F>) -> Result<T, F>;
}
impl<T, E> IntoIterator for Result<T, E> { type Item = T; }

trait IntoIterator { type Item; fn into_iter(self) -> Iter<Self::Item>; }
trait Iterator: IntoIterator<Item = Self::Item> {
    type Item;
    fn into_iter(self) -> Self;
    fn by_ref(self) -> Self;
    fn next(self) -> Option<Self::Item>;
    fn next_back(self) -> Option<Self::Item>;
    fn nth(self) -> Option<Self::Item>;
    fn last(self) -> Option<Self::Item>;
    fn min(self) -> Option<Self::Item>;
    fn max(self) -> Option<Self::Item>;
    fn find(self, f: fn(Self::Item)) -> Option<Self::Item>;
    fn min_by_key(self, f: fn(Self::Item)) -> Option<Self::Item>;
    fn max_by_key(self, f: fn(Self::Item)) -> Option<Self::Item>;
    fn min_by(self, f: fn(Self::Item, Self::Item)) -> Option<Self::Item>;
    fn max_by(self, f: fn(Self::Item, Self::Item)) -> Option<Self::Item>;
    fn reduce(self, f: fn(Self::Item, Self::Item)) -> Option<Self::Item>;
    fn find_map<U>(self, f: fn(Self::Item) -> Option<U>) -> Option<U>;
    fn fold<U>(self, start: U, f: fn(U, Self::Item) -> U) -> U;
    fn try_fold<U>(self, start: U, f: fn(U, Self::Item)) -> Result<U>;
    fn all(self, f: fn(Self::Item)) -> bool;
    fn any(self, f: fn(Self::Item)) -> bool;
    fn position(self, f: fn(Self::Item)) -> Option<usize>;
    fn rposition(self, f: fn(Self::Item)) -> Option<usize>;
    fn for_each(self, f: fn(Self::Item));
    fn try_for_each(self, f: fn(Self::Item));
    fn partition(self, f: fn(Self::Item)) -> (Vec<Self::Item>, Vec<Self::Item>);
    fn collect(self) -> Iter<Self::Item>;
    fn map<U>(self, f: fn(Self::Item) -> U) -> Iter<U>;
    fn filter_map<U>(self, f: fn(Self::Item) -> Option<U>) -> Iter<U>;
    fn map_while<U>(self, f: fn(Self::Item) -> Option<U>) -> Iter<U>;
    fn flat_map<U>(self, f: fn(Self::Item) -> impl IntoIterator<Item = U>) -> Iter<U>;
    fn zip<U>(self, other: impl IntoIterator<Item = U>) -> Iter<(Self::Item, U)>;
    fn enumerate(self) -> Iter<(usize, Self::Item)>;
    fn filter(self, f: fn(Self::Item)) -> Iter<Self::Item>;
    fn inspect(self, f: fn(Self::Item)) -> Iter<Self::Item>;
    fn skip_while(self, f: fn(Self::Item)) -> Iter<Self::Item>;
    fn take_while(self, f: fn(Self::Item)) -> Iter<Self::Item>;
    fn chain(self) -> Iter<Self::Item>;
    fn cloned(self) -> Iter<Self::Item>;
    fn copied(self) -> Iter<Self::Item>;
    fn cycle(self) -> Iter<Self::Item>;
    fn fuse(self) -> Iter<Self::Item>;
    fn peekable(self) -> Iter<Self::Item>;
    fn rev(self) -> Iter<Self::Item>;
    fn skip(self) -> Iter<Self::Item>;
    fn step_by(self) -> Iter<Self::Item>;
    fn take(self) -> Iter<Self::Item>;
}
trait DoubleEndedIterator: Iterator<Item = Self::Item> { type Item; }
trait ExactSizeIterator: Iterator<Item = Self::Item> { type Item; }

struct Iter<T>;
impl<T> Iter<T> { fn peek(self) -> Option<T>; fn next_if(self, f: fn(T)) -> Option<T>; }
impl<T> Iterator for Iter<T> { type Item = T; }
type IterMut<T> = Iter<T>;
type IntoIter<T> = Iter<T>;
type Drain<T> = Iter<T>;
type Values<K, V> = Iter<V>;
type Keys<K, V> = Iter<K>;
struct Range<T> { start: T, end: T }
impl<T> Iterator for Range<T> { type Item = T; }

mod io {
    pub use super::*;
    struct Error;
    type Result<T> = super::Result<T, Error>;
}

mod hash_map {
    pub use super::*;
    type Iter<K, V> = super::Iter<(K, V)>;
    type IterMut<K, V> = Iter<K, V>;
    type IntoIter<K, V> = Iter<K, V>;
}
pub use self::hash_map as btree_map;

struct Slice<T>;
impl<T> Slice<T> {
    fn len(self) -> usize;
    fn is_empty(self) -> bool;
    fn index(self) -> T;
    fn get(self) -> Option<T>;
    fn get_mut(self) -> Option<T>;
    fn get_unchecked(self) -> T;
    fn first(self) -> Option<T>;
    fn first_mut(self) -> Option<T>;
    fn last(self) -> Option<T>;
    fn last_mut(self) -> Option<T>;
    fn split_first(self) -> Option<(T, Self)>;
    fn split_last(self) -> Option<(T, Self)>;
    fn split_first_mut(self) -> Option<(T, Self)>;
    fn split_last_mut(self) -> Option<(T, Self)>;
    fn split_at(self) -> (Self, Self);
    fn split_at_mut(self) -> (Self, Self);
    fn iter(self) -> Iter<T>;
    fn iter_mut(self) -> Iter<T>;
    fn windows(self) -> Iter<Self>;
    fn chunks(self) -> Iter<Self>;
    fn chunks_exact(self) -> Iter<Self>;
    fn to_vec(self) -> Vec<T>;
    fn into_vec(self) -> Vec<T>;
    fn sort_by(self, f: fn(T, T));
    fn sort_unstable_by(self, f: fn(T, T));
    fn sort_by_key(self, f: fn(T));
    fn sort_unstable_by_key(self, f: fn(T));
    fn partition_point(self, f: fn(T));
    fn binary_search_by(self, f: fn(T));
    fn binary_search_by_key<K>(self, key: K, f: fn(T));
}
impl<T> IntoIterator for Slice<T> { type Item = T; }

struct Vec<T>;
impl<T> Vec<T> {
    fn new() -> Self;
    fn with_capacity() -> Self;
    fn len(self) -> usize;
    fn is_empty(self) -> bool;
    fn push(self, value: T);
    fn after_push<U>(self, value: U) -> Vec<U>;
    fn pop(self) -> Option<T>;
    fn remove(self) -> T;
    fn swap_remove(self) -> T;
    fn split_off(self) -> Self;
    fn drain(self) -> Iter<T>;
    fn retain(self, f: fn(T));
    fn retain_mut(self, f: fn(T));
    fn dedup_by(self, f: fn(T, T));
    fn dedup_by_key(self, f: fn(T));
    fn sliced(self) -> [T];
    fn as_slice(self) -> [T];
    fn as_mut_slice(self) -> [T];
    fn into_boxed_slice(self) -> [T];
}
impl<T> Deref for Vec<T> { type Target = [T]; }
impl<T> IntoIterator for Vec<T> { type Item = T; }

struct VecDeque<T>;
impl<T> VecDeque<T> {
    fn new() -> Self;
    fn after_push<U>(self, value: U) -> VecDeque<U>;
    fn pop_front(self) -> Option<T>;
    fn pop_back(self) -> Option<T>;
    fn front(self) -> Option<T>;
    fn front_mut(self) -> Option<T>;
    fn back(self) -> Option<T>;
    fn back_mut(self) -> Option<T>;
    fn drain(self) -> Iter<T>;
    fn retain(self, f: fn(T));
}
impl<T> Deref for VecDeque<T> { type Target = [T]; }
impl<T> IntoIterator for VecDeque<T> { type Item = T; }

struct HashSet<T>;
impl<T> HashSet<T> {
    fn new() -> Self;
    fn after_insert<U>(self, value: U) -> HashSet<U>;
    fn after_push<U>(self, value: U) -> HashSet<U>;
    fn get(self) -> Option<T>;
    fn pop(self) -> Option<T>;
    fn peek(self) -> Option<T>;
    fn iter(self) -> Iter<T>;
    fn drain(self) -> Iter<T>;
    fn retain(self, f: fn(T));
}
impl<T> IntoIterator for HashSet<T> { type Item = T; }
type BTreeSet<T> = HashSet<T>;
type BinaryHeap<T> = HashSet<T>;

struct HashMap<K, V>;
impl<K, V> HashMap<K, V> {
    fn new() -> Self;
    fn with_capacity() -> Self;
    fn after_insert<A, B>(self, key: A, value: B) -> HashMap<A, B>;
    fn len(self) -> usize;
    fn index(self) -> V;
    fn get(self) -> Option<V>;
    fn get_mut(self) -> Option<V>;
    fn insert(self, key: K, value: V) -> Option<V>;
    fn remove(self) -> Option<V>;
    fn entry(self) -> Entry<K, V>;
    fn keys(self) -> Iter<K>;
    fn values(self) -> Iter<V>;
    fn values_mut(self) -> Iter<V>;
    fn into_values(self) -> Iter<V>;
    fn iter(self) -> Iter<(K, V)>;
    fn iter_mut(self) -> Iter<(K, V)>;
    fn drain(self) -> Iter<(K, V)>;
    fn range(self) -> Iter<(K, V)>;
    fn retain(self, f: fn(K, V));
}
impl<K, V> IntoIterator for HashMap<K, V> { type Item = (K, V); }
type BTreeMap<K, V> = HashMap<K, V>;

enum Entry<K, V> { Occupied(Entry<K, V>), Vacant(Entry<K, V>) }
impl<K, V> Entry<K, V> {
    fn or_default(self) -> V;
    fn or_insert(self, value: V) -> V;
    fn or_insert_with(self, f: fn() -> V) -> V;
    fn and_modify(self, f: fn(V)) -> Self;
    fn get(self) -> V;
    fn get_mut(self) -> V;
    fn into_mut(self) -> V;
    fn insert(self, value: V) -> V;
}

struct str;
impl str {
    fn len(self) -> usize;
    fn is_empty(self) -> bool;
    fn parse<T>(self) -> Result<T>;
    fn chars(self) -> Iter<char>;
    fn char_indices(self) -> Iter<(usize, char)>;
    fn bytes(self) -> Iter<u8>;
    fn as_bytes(self) -> [u8];
    fn lines(self) -> Iter<str>;
    fn split(self) -> Iter<str>;
    fn split_whitespace(self) -> Iter<str>;
    fn trim(self) -> str;
    fn to_string(self) -> String;
    fn to_owned(self) -> String;
}
struct String;
impl String { fn new() -> Self; fn from() -> Self; fn as_str(self) -> str; fn sliced(self) -> str; }
impl Deref for String { type Target = str; }

#[derive(Clone)]
struct Box<T>;
impl<T> Box<T> { fn new(value: T) -> Self; fn pin(value: T) -> Pin<T>; fn as_ref(self) -> T; fn as_mut(self) -> T; }
impl<T> Deref for Box<T> { type Target = T; }

struct Rc<T>;
impl<T> Rc<T> {
    fn new(value: T) -> Self;
    fn clone(self, this: Self) -> Self;
    fn as_ref(self) -> T;
    fn downgrade(this: Self) -> Weak<T>;
    fn make_mut(this: Self) -> T;
    fn get_mut(this: Self) -> Option<T>;
    fn try_unwrap(this: Self) -> Result<T, Self>;
}
impl<T> Deref for Rc<T> { type Target = T; }
pub use Rc as Arc;
struct Weak<T>;
impl<T> Weak<T> { fn upgrade(self) -> Option<Rc<T>>; }

struct Pin<T>;
impl<T> Pin<T> { fn new(value: T) -> Self; fn new_unchecked(value: T) -> Self; fn as_mut(self) -> Self; fn get_mut(self) -> T; }
impl<T> Deref for Pin<T> { type Target = T; }

#[derive(Clone)]
enum Cow<T> { Borrowed(T), Owned(T) }
impl<T> Cow<T> { fn as_ref(self) -> T; fn to_mut(self) -> T; fn into_owned(self) -> T; }
impl<T> Deref for Cow<T> { type Target = T; }

// Any guard or wrapper that only leads to its content.
struct Ref<T>;
impl<T> Ref<T> { fn new(value: T) -> Self; }
impl<T> Deref for Ref<T> { type Target = T; }
pub use {Ref as RefMut, Ref as MutexGuard, Ref as RwLockReadGuard, Ref as RwLockWriteGuard};
pub use {Ref as ManuallyDrop, Ref as LazyLock, Ref as LazyCell};

struct Cell<T>;
impl<T> Cell<T> {
    fn new(value: T) -> Self;
    fn get(self) -> T;
    fn get_mut(self) -> T;
    fn take(self) -> T;
    fn replace(self, value: T) -> T;
    fn into_inner(self) -> T;
    fn borrow(self) -> Ref<T>;
    fn borrow_mut(self) -> Ref<T>;
}
pub use {Cell as RefCell, Cell as UnsafeCell};

struct OnceLock<T>;
impl<T> OnceLock<T> { fn get(self) -> Option<T>; fn get_or_init(self, f: fn() -> T) -> T; }
pub use OnceLock as OnceCell;

struct LocalKey<T>;
impl<T> LocalKey<T> { fn with<U>(self, f: fn(T) -> U) -> U; fn try_with<U>(self, f: fn(T) -> U) -> Result<U>; }

struct NonNull<T>;
impl<T> NonNull<T> { fn as_ref(self) -> T; fn as_mut(self) -> T; fn as_ptr(self) -> T; }

struct Mutex<T>;
impl<T> Mutex<T> {
    fn new(value: T) -> Self;
    fn lock(self) -> Result<Ref<T>>;
    fn try_lock(self) -> Result<Ref<T>>;
    fn read(self) -> Result<Ref<T>>;
    fn write(self) -> Result<Ref<T>>;
    fn get_mut(self) -> Result<T>;
    fn into_inner(self) -> Result<T>;
}
pub use Mutex as RwLock;

enum Poll<T> { Ready(T), Pending }
impl<T> Poll<T> { fn unwrap(self) -> T; }
