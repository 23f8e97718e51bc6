// The parts of the standard library and XCTest that hand a program's own values back.

struct Iterator<Element> { func next() -> Element? {} }

class Sequence<Element> {
    var first: Element?
    var last: Element?
    var lazy: Self
    func makeIterator() -> Iterator<Element> {}
    func map<T>(_ transform: (Element) -> T) -> [T] {}
    func compactMap<T>(_ transform: (Element) -> T?) -> [T] {}
    func flatMap<T>(_ transform: (Element) -> Sequence<T>) -> [T] {}
    func filter(_ test: (Element) -> Bool) -> Self {}
    func forEach(_ body: (Element) -> Void) {}
    func reduce<T>(_ start: T, _ next: (T, Element) -> T) -> T {}
    func reduce<T>(into start: T, _ next: (T, Element) -> Void) -> T {}
    func first(where test: (Element) -> Bool) -> Element? {}
    func last(where test: (Element) -> Bool) -> Element? {}
    func firstIndex(where test: (Element) -> Bool) -> Int? {}
    func lastIndex(where test: (Element) -> Bool) -> Int? {}
    func contains(_ element: Element) -> Bool {}
    func contains(where test: (Element) -> Bool) -> Bool {}
    func allSatisfy(_ test: (Element) -> Bool) -> Bool {}
    func sorted(by less: (Element, Element) -> Bool = nil) -> [Element] {}
    func min(by less: (Element, Element) -> Bool = nil) -> Element? {}
    func max(by less: (Element, Element) -> Bool = nil) -> Element? {}
    func enumerated() -> [(Int, Element)] {}
    func reversed() -> [Element] {}
    func shuffled() -> [Element] {}
    func dropFirst(_ count: Int = 1) -> Self {}
    func dropLast(_ count: Int = 1) -> Self {}
    func drop(while test: (Element) -> Bool) -> Self {}
    func prefix(_ count: Int) -> Self {}
    func prefix(while test: (Element) -> Bool) -> Self {}
    func suffix(_ count: Int) -> Self {}
    func joined(separator: String) -> String {}
}

class Collection<Element>: Sequence<Element> {
    var count: Int
    var isEmpty: Bool
    subscript(index: Int) -> Element {}
    subscript(range: Range<Int>) -> Self {}
    func randomElement() -> Element? {}
}

class BidirectionalCollection<Element>: Collection<Element> {}
class RandomAccessCollection<Element>: BidirectionalCollection<Element> {}

class RangeReplaceableCollection<Element>: Collection<Element> {
    func append(_ element: Element) {}
    func append(contentsOf elements: [Element]) {}
    func insert(_ element: Element, at index: Int) {}
    func remove(at index: Int) -> Element {}
    func removeFirst() -> Element {}
    func removeLast() -> Element {}
    func popLast() -> Element? {}
    func removeAll(where test: (Element) -> Bool) {}
}

class Array<Element>: RangeReplaceableCollection<Element>, RandomAccessCollection<Element> {
    init(_ elements: Sequence<Element>) {}
    init(repeating element: Element, count: Int) {}
    func sort(by less: (Element, Element) -> Bool) {}
}

class ArraySlice<Element>: RangeReplaceableCollection<Element>, RandomAccessCollection<Element> {}
class Range<Bound>: Collection<Bound> {}

class Set<Element>: Collection<Element> {
    init(_ elements: Sequence<Element>) {}
    func insert(_ element: Element) {}
    func remove(_ element: Element) -> Element? {}
    func union(_ other: Sequence<Element>) -> Self {}
    func subtracting(_ other: Sequence<Element>) -> Self {}
    func intersection(_ other: Sequence<Element>) -> Self {}
}

class Dictionary<Key, Value>: Sequence<(Key, Value)> {
    var keys: [Key]
    var values: [Value]
    subscript(key: Key) -> Value? {}
    subscript(key: Key, default value: Value) -> Value {}
    func removeValue(forKey key: Key) -> Value? {}
    func updateValue(_ value: Value, forKey key: Key) -> Value? {}
    func mapValues<T>(_ transform: (Value) -> T) -> [Key: T] {}
    func compactMapValues<T>(_ transform: (Value) -> T?) -> [Key: T] {}
}

class Optional<Wrapped> {
    func map<T>(_ transform: (Wrapped) -> T) -> T? {}
    func flatMap<T>(_ transform: (Wrapped) -> T?) -> T? {}
}

enum Result<Success, Failure: Error> {
    case success(Success)
    case failure(Failure)
    init(catching body: () -> Success) {}
    func get() -> Success {}
    func map<T>(_ transform: (Success) -> T) -> Result<T, Failure> {}
    func mapError<T>(_ transform: (Failure) -> T) -> Result<Success, T> {}
    func flatMap<T>(_ transform: (Success) -> Result<T, Failure>) -> Result<T, Failure> {}
}

class Task<Success, Failure> {
    init(priority: TaskPriority? = nil, operation: () -> Success) {}
    var value: Success
}

class AsyncSequence<Element>: Sequence<Element> {}
class AsyncStream<Element>: AsyncSequence<Element> {}
class AsyncThrowingStream<Element, Failure>: AsyncSequence<Element> {}

class StringProtocol: BidirectionalCollection<Character> {
    func lowercased() -> String {}
    func uppercased() -> String {}
    func components(separatedBy separator: String) -> [String] {}
    func split(separator: Character, maxSplits: Int = 0, omittingEmptySubsequences: Bool = true) -> [Substring] {}
    func replacingOccurrences(of target: String, with replacement: String) -> String {}
    func trimmingCharacters(in set: CharacterSet) -> String {}
}

class String: StringProtocol, RangeReplaceableCollection<Character> {}
class Substring: StringProtocol, RangeReplaceableCollection<Character> {}

protocol CaseIterable { static var allCases: [Self] {} }

func zip<A, B>(_ one: Sequence<A>, _ other: Sequence<B>) -> [(A, B)] {}
func min<T>(_ values: T...) -> T {}
func max<T>(_ values: T...) -> T {}
func type<T>(of value: T) -> T.Type {}

class XCTest {}
class XCTestCase: XCTest {}

func XCTUnwrap<T>(_ value: T?, _ message: String = "", file: String = "", line: Int = 0) -> T {}
func XCTAssertEqual<T>(_ one: T, _ other: T, _ message: String = "", file: String = "", line: Int = 0) {}
func XCTAssertNotEqual<T>(_ one: T, _ other: T, _ message: String = "", file: String = "", line: Int = 0) {}
