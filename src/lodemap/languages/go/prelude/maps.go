package maps

func All[K, V any](m map[K]V) func(func(K, V) bool)
func Keys[K, V any](m map[K]V) func(func(K) bool)
func Values[K, V any](m map[K]V) func(func(V) bool)
func Collect[K, V any](seq func(func(K, V) bool)) map[K]V
func Clone[M any](m M) M
