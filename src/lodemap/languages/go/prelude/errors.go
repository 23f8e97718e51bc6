package errors

func AsType[E any](err error) (E, bool)
