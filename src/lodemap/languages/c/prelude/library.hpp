// The parts of the language and of its library that hand a program's own values back.

template <class T> struct __indirect { T __target; T& operator*(); };
template <class T> struct __pointer : __indirect<T> { T& operator[](long); T* begin(); };
template <class T> struct __iterator : __indirect<T> { T& operator[](long); };
template <class T> struct __reverse_iterator : __indirect<T> { __iterator<T> base(); };

namespace std {

template <class A, class B> struct pair { pair(A, B); A first; B second; };
template <class A, class B> pair<A, B> make_pair(A, B);
template <class F> using function = F;

template <class T> struct unique_ptr : __indirect<T> { T* get(); T* release(); T& operator[](long); };
template <class T> struct shared_ptr : __indirect<T> { T* get(); };
template <class T> struct auto_ptr : unique_ptr<T> {};
template <class T> struct weak_ptr { shared_ptr<T> lock(); };
template <class T> struct enable_shared_from_this { shared_ptr<T> shared_from_this(); };
template <class T> unique_ptr<T> make_unique(...);
template <class T> shared_ptr<T> make_shared(...);
template <class T> shared_ptr<T> static_pointer_cast(...);
template <class T> shared_ptr<T> dynamic_pointer_cast(...);
template <class T> struct optional : __indirect<T> { T& value(); T value_or(...); T& emplace(...); };
template <class T> struct expected : optional<T> {};
template <class T> struct reference_wrapper { T& get(); };
template <class T> struct future { T get(); };
template <class T> struct atomic { T load(...); T exchange(...); };

template <class T> struct __container {
  typedef T value_type;
  typedef T& reference;
  typedef T& const_reference;
  typedef __iterator<T> iterator;
  typedef __iterator<T> const_iterator;
  typedef __reverse_iterator<T> reverse_iterator;
  typedef __reverse_iterator<T> const_reverse_iterator;
  __iterator<T> begin(), end(), cbegin(), cend(), erase(...);
  __reverse_iterator<T> rbegin(), rend(), crbegin(), crend();
  size_t size();
  bool empty();
};
template <class T> struct __sequence : __container<T> {
  T &operator[](size_t), &at(size_t), &front(), &back(), &top(), &emplace_back(...), *data();
  __iterator<T> insert(...);
};
template <class T> struct vector : __sequence<T> {};
template <class T> struct array : __sequence<T> {};
template <class T> struct deque : __sequence<T> {};
template <class T> struct list : __sequence<T> {};
template <class T> struct forward_list : __sequence<T> {};
template <class T> struct queue : __sequence<T> {};
template <class T> struct priority_queue : __sequence<T> {};
template <class T> struct stack : __sequence<T> {};
template <class T> struct span : __sequence<T> {};
template <class T> struct initializer_list : __container<T> {};

template <class T> struct set : __container<T> {
  __iterator<T> find(...), lower_bound(...), upper_bound(...);
  pair<__iterator<T>, bool> insert(...), emplace(...), try_emplace(...);
};
template <class T> struct multiset : set<T> {};
template <class T> struct unordered_set : set<T> {};
template <class K, class V> struct map : set<pair<K, V>> { V &operator[](K), &at(K); };
template <class K, class V> struct multimap : map<K, V> {};
template <class K, class V> struct unordered_map : map<K, V> {};
template <class K, class V> struct unordered_multimap : map<K, V> {};

struct string : __sequence<char> { const char* c_str(); string substr(...); size_t length(); };
struct string_view : __sequence<char> { string_view substr(...); size_t length(); };
struct ostream {};
struct istream {};
struct ostringstream : ostream { string str(); };
struct istringstream : istream { string str(); };
struct stringstream : ostream, istream { string str(); };
struct ofstream : ostream {};
struct ifstream : istream {};
extern ostream cout, cerr;
extern istream cin;
string to_string(...);

template <class T> T move(T);
template <class T> T forward(T);
template <class T> T min(T, ...);
template <class T> T max(T, ...);
template <class T> T exchange(T, ...);
template <class T> T get(...);
template <class T> T* get_if(...);
template <class T> T any_cast(...);
template <class T> T declval();
template <class I> I next(I, ...);
template <class I> I prev(I, ...);
template <class I> I find(I, ...);
template <class I> I lower_bound(I, ...);
template <class I> I upper_bound(I, ...);

template <class T> __iterator<T> find_if(__indirect<T>, __indirect<T>, bool (*)(T));
template <class T> __iterator<T> remove_if(__indirect<T>, __indirect<T>, bool (*)(T));
template <class T> __iterator<T> min_element(__indirect<T>, __indirect<T>, bool (*)(T, T));
template <class T> __iterator<T> max_element(__indirect<T>, __indirect<T>, bool (*)(T, T));
template <class T> void for_each(__indirect<T>, __indirect<T>, void (*)(T));
template <class T> bool any_of(__indirect<T>, __indirect<T>, bool (*)(T));
template <class T> bool all_of(__indirect<T>, __indirect<T>, bool (*)(T));
template <class T> bool none_of(__indirect<T>, __indirect<T>, bool (*)(T));
template <class T> long count_if(__indirect<T>, __indirect<T>, bool (*)(T));
template <class T> void sort(__indirect<T>, __indirect<T>, bool (*)(T, T));
template <class T> void stable_sort(__indirect<T>, __indirect<T>, bool (*)(T, T));
template <class T, class O> O transform(__indirect<T>, __indirect<T>, O, void (*)(T));

}
