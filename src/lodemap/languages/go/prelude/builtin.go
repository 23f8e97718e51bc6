package builtin

// Indexing reads __element. A loop gets __key and then __element.
type __slice[E any] struct {
	__key     int
	__element E
}

type __map[K any, V any] struct {
	__key     K
	__element V
}

type __channel[E any] struct{ __key, __element E }

func append[S any](slice S, elements ...any) S
func make[T any](t T, sizes ...int) T
func new[T any](t T) T
func max[T any](first T, others ...T) T
func min[T any](first T, others ...T) T
