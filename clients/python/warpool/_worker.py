"""The thread that owns a connection.

Callers only wait for it, so Ctrl-C reaches them at once and never lands in the middle of an exchange.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from ._connection import Connection
from ._errors import Disconnected

T = TypeVar("T")
Task = Callable[[Connection], T]


class Worker:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._process = os.getpid()
        self._queue: SimpleQueue[tuple[Task[Any], Future[Any]] | None] = SimpleQueue()
        self._lock = threading.RLock()  # re-entrant, since a finalizer may submit at any moment
        self._running: Future[Any] | None = None
        self._interrupted = self._abandoned = self.closed = False
        self._cancel_reader, self._cancel_writer = os.pipe()
        connection.cancel_on(self._cancel_reader)
        self._thread = threading.Thread(target=self._serve, name="warpool", daemon=True)
        self._thread.start()

    def submit(self, task: Task[T]) -> Future[T]:
        future: Future[T] = Future()
        self._enqueue(task, future)
        return future

    def call(self, task: Task[T]) -> T:
        if threading.current_thread() is self._thread:  # in a future's callback, between two tasks
            return task(self._connection)
        future: Future[T] = Future()
        try:
            self._enqueue(task, future)
            return future.result()
        except BaseException:
            future.cancel()
            raise
        finally:
            del future  # or its exception would hold the inputs in a cycle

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
            running.cancel()

    def _enqueue(self, task: Task[T], future: Future[T]) -> None:
        if os.getpid() != self._process:
            raise Disconnected("the device belongs to the parent process; connect again after a fork")
        future.add_done_callback(self._interrupt)
        with self._lock:
            if self.closed:
                raise Disconnected("the device is closed")
            self._queue.put((task, future))

    def _interrupt(self, future: Future[Any]) -> None:
        with self._lock:
            if future is self._running:
                os.write(self._cancel_writer, b"!")
                self._interrupted = True

    def _serve(self) -> None:
        while entry := self._queue.get():
            self._perform(*entry)
            del entry  # an idle thread must not keep tensors alive
        self._connection.close()
        os.close(self._cancel_reader)
        os.close(self._cancel_writer)

    def _perform(self, task: Task[T], future: Future[T]) -> None:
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
