/* What a machine allows for the `neighbor` workload: 1,024 seeds and fanout 10,10,10. It does a batch's
 * work (draw without replacement, keep the edges' positions, compact, gather) with prefetch instructions
 * and no checks, and prints the JSON line of the other benchmarks.
 *
 *   cc -O3 -march=native -pthread limit.c -o limit
 *   ./limit GRAPH_CACHE FEAT.npy SEEDS.npy THREADS WARMUP BATCHES STREAMING
 *
 * The files are those of make_graph.py, and GraphFlux's graph cache for them. The numbers of batches are for
 * each thread. STREAMING is 1 to write rows past the processor's caches, where that can be done.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SEEDS = 1024, FANOUT = 10, LAYERS = 3, BLOCK = 256, MOST = 1400000 };
enum { NPY_HEADER = 128, PAGE = 4096, HUGE_PAGE = 1 << 21 };

static int64_t *indptr;
static int32_t *indices, *seeds;
static char *table;
static long nodes, seed_count, row_bytes;
static int warmup, batches, streaming;

typedef struct {
  pthread_t thread;
  int number;
  double first_batch, seconds, inputs, edges;
} Worker;

static void fail(const char *what) {
  fprintf(stderr, "limit: %s\n", what);
  exit(2);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

/* Zeros on huge pages. */
static void *allocate(size_t bytes) {
  char *memory = mmap(NULL, bytes + 2 * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail("out of memory");
  memory += -(uintptr_t)memory % HUGE_PAGE;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static void *load(int file, off_t offset, size_t bytes) {
  char *memory = allocate(bytes);
  for (size_t done = 0; done < bytes;) {
    ssize_t count = pread(file, memory + done, bytes - done, offset + done);
    if (count <= 0) fail("a file is missing or too short");
    done += count;
  }
  return memory;
}

/* The shape of a .npy file of 4-byte values. A vector leaves `columns` as it is. */
static void read_shape(int file, long *rows, long *columns) {
  char *shape = strstr((char *)load(file, 10, NPY_HEADER - 10), "4', 'fortran_order': False, 'shape': (");
  if (!shape || sscanf(strchr(shape, '('), "(%ld, %ld", rows, columns) < 1) fail("give the files of make_graph.py");
}

static inline uint32_t mix(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352d;
  x = (x ^ x >> 15) * 0x846ca68b;
  return x ^ x >> 16;
}

/* Floyd's draws for a block of nodes at a time, across nodes so that the compiler vectorises them. */
static int sample(const int32_t *ids, int count, uint32_t key, int32_t *starts, int64_t *positions, int32_t *sources) {
  int edges = 0, loaded = 0;
  for (int first = 0; first < count; first += BLOCK) {
    int size = count - first < BLOCK ? count - first : BLOCK, before = edges;
    int64_t row[BLOCK];
    uint32_t degree[BLOCK] = {0}, keys[BLOCK] = {0}, pick[FANOUT][BLOCK];
    for (int i = 0; i < size; i++) {
      if (first + i + 32 < count) __builtin_prefetch(indptr + ids[first + i + 32]);
      row[i] = indptr[ids[first + i]];
      degree[i] = indptr[ids[first + i] + 1] - row[i];
      keys[i] = mix(key ^ ids[first + i]);
    }
    for (int j = 0; j < FANOUT; j++) {
      uint32_t seen[BLOCK] = {0};
      for (int i = 0; i < BLOCK; i++)
        pick[j][i] = (uint64_t)mix(keys[i] + j * 0x9e3779b9u) * (degree[i] - FANOUT + j + 1) >> 32;
      for (int earlier = 0; earlier < j; earlier++)
        for (int i = 0; i < BLOCK; i++) seen[i] |= pick[earlier][i] == pick[j][i];
      for (int i = 0; i < BLOCK; i++)
        pick[j][i] = degree[i] <= FANOUT ? (uint32_t)j : seen[i] ? degree[i] - FANOUT + j : pick[j][i];
    }
    for (int i = 0; i < size; i++) {
      starts[first + i] = edges;
      for (int j = 0; j < FANOUT; j++) positions[edges + j] = row[i] + pick[j][i];
      edges += degree[i] < FANOUT ? degree[i] : FANOUT;
    }
    for (; loaded < before; loaded++) {
      __builtin_prefetch(indices + positions[loaded + 96 < edges ? loaded + 96 : loaded], 0, 2);
      sources[loaded] = indices[positions[loaded]];
    }
  }
  for (; loaded < edges; loaded++) sources[loaded] = indices[positions[loaded]];
  starts[count] = edges;
  return edges;
}

/* A word has a bit for each of 32 nodes, and above them the number of bits in the words before it. */
static inline int rank(const uint64_t *words, int32_t id) {
  return (words[id >> 5] >> 32) + __builtin_popcount((uint32_t)words[id >> 5] & ((1u << (id & 31)) - 1));
}

/* Adds the new sources to `ids`, gives each edge its source's place there, and returns the number of ids. */
static int compact(int32_t *ids, int count, const int32_t *sources, int edges, int32_t *local, uint64_t *words,
                   int32_t *places) {
  int word_count = (nodes + 31) / 32, distinct = 0, next = count;
  for (int i = 0; i < count; i++) words[ids[i] >> 5] |= 1ull << (ids[i] & 31);
  for (int i = 0; i < edges; i++) words[sources[i] >> 5] |= 1ull << (sources[i] & 31);
  for (int word = 0; word < word_count; word++) {
    int bits = __builtin_popcountll(words[word]);
    words[word] |= (uint64_t)distinct << 32;
    distinct += bits;
  }
  memset(places, -1, distinct * sizeof *places);
  for (int i = 0; i < count; i++) places[rank(words, ids[i])] = i;
  for (int word = 0, at = 0; word < word_count; word++) {
    for (uint32_t bits = words[word]; bits; bits &= bits - 1, at++) {
      int fresh = places[at] < 0;
      ids[next] = word * 32 + __builtin_ctz(bits);
      places[at] = fresh ? next : places[at];
      next += fresh;
    }
  }
  for (int i = 0; i < edges; i++) local[i] = rank(words, sources[i]);
  for (int i = 0; i < edges; i++) local[i] = places[local[i]];
  memset(words, 0, word_count * sizeof *words);
  return next;
}

static inline void copy_row(char *to, const char *from) {
#ifdef __SSE2__
  if (streaming && row_bytes % 16 == 0) {
    for (long at = 0; at < row_bytes; at += 16)
      _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
    return;
  }
#endif
  for (long at = 0; at < row_bytes; at += 64) __builtin_prefetch(to + 4 * row_bytes + at, 1, 2);
  memcpy(to, from, row_bytes);
}

static void gather(const int32_t *ids, int count, char *out) {
  for (int i = 0; i < count; i++) {
    if (i + 12 < count)
      for (long at = 0; at < row_bytes + 48; at += 64) __builtin_prefetch(table + ids[i + 12] * row_bytes + at, 0, 2);
    copy_row(out + i * row_bytes, table + ids[i] * row_bytes);
  }
  __sync_synchronize();
}

static void *work(void *argument) {
  Worker *worker = argument;
  int32_t *ids = allocate(MOST * 4L), *starts = allocate(MOST * 4L), *sources = allocate(MOST * 4L);
  int32_t *local = allocate(MOST * 4L), *places = allocate(MOST * 4L);
  int64_t *positions = allocate(MOST * 8L);
  uint64_t *words = allocate(nodes / 4 + 8);
  char *out = allocate(MOST * row_bytes);
  for (int batch = -warmup; batch < batches; batch++) {
    double start = now();
    uint32_t key = mix(mix(batch) + worker->number);
    int count = SEEDS, all_edges = 0;
    for (int i = 0; i < count; i++) ids[i] = seeds[(key + i * (seed_count / SEEDS)) % seed_count];
    for (int layer = 0; layer < LAYERS; layer++) {
      int edges = sample(ids, count, mix(key + layer), starts, positions, sources);
      count = compact(ids, count, sources, edges, local, words, places);
      all_edges += edges;
      if (edges > 0 && ids[local[edges - 1]] != sources[edges - 1]) fail("an edge has the wrong source");
    }
    gather(ids, count, out);
    if (memcmp(out + (count - 1) * row_bytes, table + ids[count - 1] * row_bytes, row_bytes)) fail("a row is wrong");
    if (batch == -warmup) worker->first_batch = now();
    if (batch >= 0) {
      worker->seconds += now() - start;
      worker->inputs += count;
      worker->edges += all_edges;
    }
  }
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 8) fail("give GRAPH_CACHE FEAT.npy SEEDS.npy THREADS WARMUP BATCHES STREAMING");
  double start = now();
  int graph = open(argv[1], O_RDONLY), features = open(argv[2], O_RDONLY), items = open(argv[3], O_RDONLY);
  int threads = atoi(argv[4]);
  warmup = atoi(argv[5]);
  batches = atoi(argv[6]);
  streaming = atoi(argv[7]);
  long columns = 1;
  read_shape(items, &seed_count, &columns);
  read_shape(features, &nodes, &columns);
  if (threads < 1 || warmup < 0 || batches < 1 || seed_count < SEEDS) fail("too few threads, batches or seeds");
  row_bytes = 4 * columns;
  seeds = load(items, NPY_HEADER, seed_count * 4);
  table = load(features, NPY_HEADER, nodes * row_bytes);
  indptr = load(graph, PAGE, (nodes + 1) * 8);
  indices = load(graph, PAGE + ((nodes + 1) * 8 + PAGE - 1) / PAGE * PAGE, indptr[nodes] * 4);

  Worker *workers = calloc(threads, sizeof *workers);
  for (int i = 0; i < threads; i++) {
    workers[i].number = i;
    if (pthread_create(&workers[i].thread, NULL, work, workers + i)) fail("cannot start a thread");
  }
  double rate = 0;
  for (int i = 0; i < threads; i++) {
    pthread_join(workers[i].thread, NULL);
    rate += batches / workers[i].seconds;
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("{\"system\": \"c\", \"batches_per_s\": %.2f, \"mean_input_nodes\": %.0f, \"mean_edges\": %.0f, "
         "\"peak_rss_mib\": %ld, \"first_batch_s\": %.2f, \"threads\": %d, \"workers\": 0}\n",
         rate, workers->inputs / batches, workers->edges / batches, usage.ru_maxrss >> 10,
         workers->first_batch - start, threads);
}
