package slices

func All[E any](s []E) func(func(int, E) bool)
func Backward[E any](s []E) func(func(int, E) bool)
func Values[E any](s []E) func(func(E) bool)
func Chunk[S any](s S, n int) func(func(S) bool)

func Collect[E any](seq func(func(E) bool)) []E
func Sorted[E any](seq func(func(E) bool)) []E
func SortedFunc[E any](seq func(func(E) bool), compare any) []E
func SortedStableFunc[E any](seq func(func(E) bool), compare any) []E

func Max[E any](s []E) E
func MaxFunc[E any](s []E, compare any) E
func Min[E any](s []E) E
func MinFunc[E any](s []E, compare any) E

func AppendSeq[S any](s S, seq any) S
func Clip[S any](s S) S
func Clone[S any](s S) S
func Compact[S any](s S) S
func CompactFunc[S any](s S, equal any) S
func Concat[S any](slices ...S) S
func Delete[S any](s S, i, j int) S
func DeleteFunc[S any](s S, unwanted any) S
func Grow[S any](s S, n int) S
func Insert[S any](s S, i int, values ...any) S
func Repeat[S any](s S, count int) S
func Replace[S any](s S, i, j int, values ...any) S
