// The few types of Entity Framework and Moq through which a program reaches its own.
namespace System;

class DbSet<T> : IQueryable<T> {}

class Mock<T>
{
    T Object;
    object Setup(Action<T> call);
    object SetupGet(Action<T> read);
    void Verify(Action<T> call, params object[] expectations);
}
