package reflect

// A value that remembers what it was made from, so that a member named by a string can be found.
type __value[T any] struct{ __reflected T }

func ValueOf[T any](value T) __value[T]
func Indirect[V any](value V) V
func TypeAssert[T any](value any) (T, bool)

func (v __value[T]) Addr() __value[T]
func (v __value[T]) Elem() __value[T]
