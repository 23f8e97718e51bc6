"""The commonest error classes of each standard library. Each line is a class, and those directly below it."""

from functools import cache
from typing import Final

_TREES: Final = {
    "python": """
        BaseException: Exception GeneratorExit KeyboardInterrupt SystemExit CancelledError BaseExceptionGroup
        Exception: ArithmeticError AssertionError AttributeError BufferError EOFError ImportError LookupError
        Exception: MemoryError NameError OSError ReferenceError RuntimeError StopAsyncIteration StopIteration
        Exception: SyntaxError SystemError TypeError ValueError Warning ExceptionGroup SubprocessError
        ArithmeticError: FloatingPointError OverflowError ZeroDivisionError
        ImportError: ModuleNotFoundError
        LookupError: IndexError KeyError
        NameError: UnboundLocalError
        OSError: BlockingIOError ChildProcessError ConnectionError FileExistsError FileNotFoundError
        OSError: InterruptedError IsADirectoryError NotADirectoryError PermissionError ProcessLookupError
        OSError: TimeoutError URLError
        ConnectionError: BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError
        RuntimeError: NotImplementedError RecursionError
        SyntaxError: IndentationError
        SubprocessError: CalledProcessError TimeoutExpired
        ValueError: UnicodeError JSONDecodeError
        UnicodeError: UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError
        Warning: DeprecationWarning PendingDeprecationWarning RuntimeWarning UserWarning FutureWarning
    """,
    "typescript": "Error: AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError",
    "java": """
        Throwable: Error Exception
        Error: AssertionError LinkageError VirtualMachineError
        VirtualMachineError: InternalError OutOfMemoryError StackOverflowError
        Exception: RuntimeException IOException InterruptedException ReflectiveOperationException SQLException
        Exception: CloneNotSupportedException ExecutionException TimeoutException ParseException
        Exception: URISyntaxException GeneralSecurityException
        IOException: EOFException FileNotFoundException MalformedURLException SocketException
        IOException: UnknownHostException UnsupportedEncodingException FileSystemException
        FileSystemException: NoSuchFileException AccessDeniedException FileAlreadyExistsException
        ReflectiveOperationException: ClassNotFoundException IllegalAccessException InstantiationException
        ReflectiveOperationException: InvocationTargetException NoSuchFieldException NoSuchMethodException
        RuntimeException: ArithmeticException ClassCastException ConcurrentModificationException
        RuntimeException: IllegalArgumentException IllegalStateException IndexOutOfBoundsException
        RuntimeException: NoSuchElementException NullPointerException SecurityException UncheckedIOException
        RuntimeException: UnsupportedOperationException DateTimeException
        IllegalArgumentException: NumberFormatException
        IllegalStateException: CancellationException
        IndexOutOfBoundsException: ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException
    """,
    "csharp": """
        Exception: SystemException ApplicationException AggregateException HttpRequestException
        SystemException: ArgumentException ArithmeticException FormatException IndexOutOfRangeException
        SystemException: InvalidCastException InvalidOperationException IOException KeyNotFoundException
        SystemException: NotImplementedException NotSupportedException NullReferenceException TimeoutException
        SystemException: OperationCanceledException OutOfMemoryException UnauthorizedAccessException
        ArgumentException: ArgumentNullException ArgumentOutOfRangeException
        ArithmeticException: DivideByZeroException OverflowException
        InvalidOperationException: ObjectDisposedException
        IOException: DirectoryNotFoundException EndOfStreamException FileNotFoundException
        NotSupportedException: PlatformNotSupportedException
        OperationCanceledException: TaskCanceledException
    """,
    "php": """
        Throwable: Error Exception
        Error: ArithmeticError AssertionError CompileError TypeError ValueError UnhandledMatchError
        ArithmeticError: DivisionByZeroError
        CompileError: ParseError
        TypeError: ArgumentCountError
        Exception: ErrorException JsonException LogicException ReflectionException RuntimeException
        LogicException: BadFunctionCallException DomainException InvalidArgumentException LengthException
        LogicException: OutOfRangeException
        BadFunctionCallException: BadMethodCallException
        RuntimeException: OutOfBoundsException OverflowException RangeException UnderflowException
        RuntimeException: UnexpectedValueException PDOException
    """,
}
ALIASES: Final = {("python", "IOError"): "OSError", ("python", "EnvironmentError"): "OSError"}
CATCH_ALL: Final = {"python": "BaseException", "java": "Throwable", "csharp": "Exception", "php": "Throwable"}


@cache
def _parents(family: str) -> dict[str, str]:
    lines = [line.replace(":", "").split() for line in _TREES.get(family, "").strip().splitlines()]
    return {line[0]: "" for line in lines[:1]} | {child: line[0] for line in lines for child in line[1:]}


def lineage(family: str, name: str) -> list[str]:
    """List a standard class and all above it, or nothing if the table lacks it."""
    parents = _parents(family)
    return [name, *lineage(family, parents[name])] if name in parents else []
