# What `team` needs from the compiler, the operating system and OpenMP, one line each. There is no module.

from libc.stdint cimport int64_t


cdef extern from * nogil:
    """
    #ifdef _MSC_VER
    #define NOMINMAX
    #define WIN32_LEAN_AND_MEAN
    #include <windows.h>
    #include <process.h>
    typedef HANDLE fr_thread;
    #define fr_load(at) ReadAcquire64(at)
    #define fr_store(at, value) WriteRelease64(at, value)
    #define fr_exchange(at, value) InterlockedExchange64(at, value)
    #define fr_replace(at, old, value) (InterlockedCompareExchange64(at, value, old) == (old))
    #define fr_add(at, value) InterlockedExchangeAdd64(at, value)
    static int64_t fr_ticks(void) { LARGE_INTEGER n; QueryPerformanceCounter(&n); return n.QuadPart; }
    static int64_t fr_rate(void) { LARGE_INTEGER n; QueryPerformanceFrequency(&n); return n.QuadPart; }
    #define fr_now() ((int64_t)(fr_ticks() * (1e9 / fr_rate())))
    #define fr_coarse_now() ((int64_t)GetTickCount64() * 1000000)
    #define fr_start(thread, body, data) (!!(*(thread) = (HANDLE)_beginthreadex(0, 0, (void*)(body), data, 0, 0)))
    #define fr_join(thread) (WaitForSingleObject(thread, INFINITE), CloseHandle(thread))
    #define fr_detach(thread) CloseHandle(thread)
    #define fr_yield() SwitchToThread()
    #else
    #include <pthread.h>
    #include <sched.h>
    #include <time.h>
    typedef pthread_t fr_thread;
    #define fr_load(at) __atomic_load_n(at, __ATOMIC_ACQUIRE)
    #define fr_store(at, value) __atomic_store_n(at, value, __ATOMIC_RELEASE)
    #define fr_exchange(at, value) __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST)
    #define fr_replace(at, old, value) __sync_bool_compare_and_swap(at, old, value)
    #define fr_add(at, value) __atomic_fetch_add(at, value, __ATOMIC_SEQ_CST)
    static int64_t fr_nanoseconds(struct timespec t) { return (int64_t)t.tv_sec * 1000000000 + t.tv_nsec; }
    static int64_t fr_read(clockid_t c) { struct timespec t; clock_gettime(c, &t); return fr_nanoseconds(t); }
    #define fr_now() fr_read(CLOCK_MONOTONIC)
    #ifdef CLOCK_MONOTONIC_COARSE
    #define fr_coarse_now() fr_read(CLOCK_MONOTONIC_COARSE)
    #else
    #define fr_coarse_now() fr_now()
    #endif
    #define fr_start(thread, body, data) (pthread_create(thread, NULL, body, data) == 0)
    #define fr_join(thread) pthread_join(thread, NULL)
    #define fr_detach(thread) pthread_detach(thread)
    #define fr_yield() sched_yield()
    #endif

    #ifdef _OPENMP
    #include <omp.h>
    #define FR_OPENMP 1
    #else
    #define FR_OPENMP 0
    #define omp_get_max_threads() 1
    #define omp_get_num_procs() 1
    #define omp_get_num_threads() 1
    #endif
    #if !defined(_OPENMP) || _OPENMP < 201307
    #define omp_get_proc_bind() 0
    #endif
    """
    # Atomics. A load acquires, a store releases, and the others do both.
    int64_t load "fr_load"(int64_t* at)
    void store "fr_store"(int64_t* at, int64_t value)
    int64_t exchange "fr_exchange"(int64_t* at, int64_t value)  # returns the old value
    bint replace "fr_replace"(int64_t* at, int64_t old, int64_t value)  # only if it holds `old`
    void add "fr_add"(int64_t* at, int64_t value)

    # Monotonic nanoseconds. The coarse clock is cheaper, ticks every few milliseconds, and has its own origin.
    int64_t now "fr_now"()
    int64_t coarse_now "fr_coarse_now"()

    # Native threads with the system's default stack, like OpenMP's. Neither gevent nor threading.stack_size sees them.
    ctypedef struct Thread "fr_thread":
        pass
    bint start_thread "fr_start"(Thread* thread, void* (*body)(void*) noexcept nogil, void* data)
    void join_thread "fr_join"(Thread thread)
    void detach_thread "fr_detach"(Thread thread)
    void yield_core "fr_yield"()

    const bint HAS_OPENMP "FR_OPENMP"
    int omp_get_max_threads()  # of the calling thread
    int omp_get_num_procs()  # follows the calling thread's affinity
    int omp_get_num_threads()
    int omp_get_proc_bind()


cdef extern from "pythread.h" nogil:
    # Any thread may release these locks, so one that starts out held serves as a bell.
    ctypedef void* Lock "PyThread_type_lock"
    Lock PyThread_allocate_lock()
    void PyThread_free_lock(Lock lock)
    bint PyThread_acquire_lock(Lock lock, bint wait)
    bint PyThread_acquire_lock_timed(Lock lock, long long microseconds, bint interruptible)
    void PyThread_release_lock(Lock lock)
    unsigned long PyThread_get_thread_ident()
