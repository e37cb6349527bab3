"""The thread that owns a connection.

Callers only wait for it, so Ctrl-C reaches them at once and never lands in the middle of an exchange.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from queue import SimpleQueue
from typing import Any, TypeAlias, TypeVar

from ._connection import Connection
from ._errors import Disconnected

T = TypeVar("T")
Task = Callable[[Connection], T]


class _Call:
    """As much of a future as a caller who waits at once needs. A real one costs more than a small job."""

    def __init__(self) -> None:
        self._settled = threading.Lock()
        self._settled.acquire()
        self._cancelled = False
        self._result: Any = None
        self._error: Exception | None = None

    def cancel(self) -> None:
        self._cancelled = True

    def cancelled(self) -> bool:
        return self._cancelled

    def set_running_or_notify_cancel(self) -> bool:
        if self._cancelled:
            self.set_exception(CancelledError())
            return False
        return True

    def set_result(self, result: Any) -> None:
        self._result = result
        self._settled.release()

    def set_exception(self, error: Exception) -> None:
        self._error = error
        self._settled.release()

    def result(self) -> Any:
        self._settled.acquire()
        if self._error is None:
            return self._result
        try:
            raise self._error
        finally:
            self._error = None  # or it would hold the inputs in a cycle


_Promise: TypeAlias = Future[Any] | _Call


class Worker:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._process = os.getpid()
        self._queue: SimpleQueue[tuple[Task[Any], _Promise] | None] = SimpleQueue()
        self._lock = threading.RLock()  # re-entrant, since a finalizer may submit at any moment
        self._running: _Promise | None = None
        self._interrupted = self._abandoned = self.closed = False
        self._cancel_reader, self._cancel_writer = os.pipe()
        connection.cancel_on(self._cancel_reader)
        self._thread = threading.Thread(target=self._serve, name="warpool", daemon=True)
        self._thread.start()

    def submit(self, task: Task[T]) -> Future[T]:
        future: Future[T] = Future()
        future.add_done_callback(self._interrupt)
        self._enqueue(task, future)
        return future

    def call(self, task: Task[T]) -> T:
        if threading.current_thread() is self._thread:  # in a future's callback, between two tasks
            return task(self._connection)
        call = _Call()
        try:
            self._enqueue(task, call)
            result: T = call.result()
        except BaseException:
            self._cancel(call)
            raise
        return result

    def stop(self) -> None:
        """Lets the thread end after the tasks that it has."""
        if os.getpid() == self._process:
            with self._lock:
                self.closed = True
                self._queue.put(None)

    def close(self, cancel: bool) -> None:
        if os.getpid() != self._process:
            return
        self.stop()
        if cancel:
            self._abandon()
        try:
            if threading.current_thread() is not self._thread:
                self._thread.join()
        except BaseException:
            self._abandon()
            raise

    def _abandon(self) -> None:
        with self._lock:
            self._abandoned = True
            running = self._running
        if running:
            self._cancel(running)

    def _enqueue(self, task: Task[T], future: _Promise) -> None:
        if os.getpid() != self._process:
            raise Disconnected("the device belongs to the parent process; connect again after a fork")
        with self._lock:
            if self.closed:
                raise Disconnected("the device is closed")
            self._queue.put((task, future))

    def _cancel(self, future: _Promise) -> None:
        future.cancel()
        if os.getpid() == self._process:
            self._interrupt(future)

    def _interrupt(self, future: _Promise) -> None:
        with self._lock:
            if future is self._running and not self._interrupted:
                os.write(self._cancel_writer, b"!")
                self._interrupted = True

    def _serve(self) -> None:
        while entry := self._queue.get():
            self._perform(*entry)
            del entry  # an idle thread must not keep tensors alive
        self._connection.close()
        os.close(self._cancel_reader)
        os.close(self._cancel_writer)

    def _perform(self, task: Task[T], future: _Promise) -> None:
        # The future stays pending while its task runs, because a running one refuses to be cancelled.
        with self._lock:
            self._running = future
        if self._abandoned:
            future.cancel()
        outcome: Any = None
        settle: Callable[[Any], None] = future.set_result
        try:
            if not future.cancelled():
                outcome = task(self._connection)
        except Exception as error:
            outcome, settle = error.with_traceback(None), future.set_exception
        with self._lock:
            self._running = None
            if self._interrupted:
                os.read(self._cancel_reader, 1)
                self._interrupted = False
        if future.set_running_or_notify_cancel():
            settle(outcome)
