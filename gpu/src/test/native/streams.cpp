// Streams, events, the race check and the trace.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <random>
#include <set>
#include <thread>

#include "emulator.h"

namespace emulator {

// For each stream, by number, how many of its operations are known to come first.
using Clock = std::map<int, uint64_t>;

struct Stream {
  int number;
  Context* context = currentContext();
  Clock clock{};
  std::deque<std::function<void(Guard&)>> queue{};
  std::condition_variable queued{};
  bool destroyed = false;
  std::thread thread{};
};

namespace {

struct Event : Clock {
  bool timed;
  int64_t microseconds = 0;
};

struct Unfinished {
  Access access;
  int stream;
  uint64_t step;
  std::string name;
};

auto& streams = *new std::set<Stream*>;
auto& events = *new std::set<Event*>;
auto& progress = *new std::condition_variable;
auto& finished = *new Clock;
// What the host has learned by waiting or asking, which alone makes reuse of memory safe.
auto& observed = *new Clock;
auto& unfinished = *new std::vector<Unfinished>;
auto& trace = *new std::string;

void merge(Clock& into, const Clock& other) {
  for (auto [stream, step] : other) into[stream] = std::max(into[stream], step);
}

bool reached(const Clock& clock) {
  return std::ranges::all_of(clock, [](auto entry) { return finished[entry.first] >= entry.second; });
}

void observe(const Clock& clock) {
  merge(observed, clock);
  std::erase_if(unfinished, [](const Unfinished& old) { return old.step <= observed[old.stream]; });
  std::erase_if(observed, [](auto entry) {
    return std::ranges::none_of(streams, [&](Stream* live) { return live->number == entry.first; });
  });
}

bool conflict(const Access& a, const Access& b) {
  return (a.write || b.write) && a.address < b.address + b.bytes && b.address < a.address + a.bytes;
}

int64_t microseconds() {
  return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

void serve(Stream* stream) {
  Guard guard(lock);
  for (;;) {
    stream->queued.wait(guard, [&] { return stream->destroyed || !stream->queue.empty(); });
    if (stream->queue.empty()) return;
    auto task = std::move(stream->queue.front());
    stream->queue.pop_front();
    task(guard);
    finished[stream->number]++;
    progress.notify_all();
  }
}

void push(Stream* stream, std::function<void(Guard&)> task) {
  stream->clock[stream->number]++;
  stream->queue.push_back(std::move(task));
  stream->queued.notify_one();
}

void run(Guard& guard, int stream, const std::string& name, const std::function<void()>& work) {
  static std::minstd_rand random(1);
  while (setting("hold " + name)) progress.wait_for(guard, std::chrono::milliseconds(1));
  int64_t delay = setting("delay " + name) + (setting("jitter") > 0 ? random() % setting("jitter") : 0);
  int64_t start = microseconds();
  guard.unlock();
  std::this_thread::sleep_for(std::chrono::microseconds(delay));
  work();
  guard.lock();
  setting("ran " + name)++;
  if (setting("trace")) {
    trace += name + " " + std::to_string(stream) + " ";
    trace += std::to_string(start) + " " + std::to_string(microseconds()) + "\n";
  }
}

Result check(Stream* stream) {
  if (!streams.contains(stream)) return violation(INVALID_HANDLE, "a default or destroyed stream");
  if (Result error = checkContext()) return error;
  return stream->context == currentContext() ? SUCCESS : violation(INVALID_HANDLE, "a stream of another context");
}

Result check(Event* event) {
  return events.contains(event) ? checkContext() : violation(INVALID_HANDLE, "a destroyed event");
}
}  // namespace

Result Operation::enqueue(Stream* stream, std::function<void()> work) {
  if (Result error = check(stream)) return error;
  if (illegal) {
    setting("stickyError") = ILLEGAL_ADDRESS;
    return violation(ILLEGAL_ADDRESS, name + " uses memory that is freed, unaligned, pageable or out of range");
  }
  if (int64_t error = setting("fail " + name)) return static_cast<Result>(error);
  for (const Access& access : accesses) {
    for (const Unfinished& old : unfinished) {
      if (conflict(access, old.access) && stream->clock[old.stream] < old.step) {
        violation(SUCCESS, "race: " + name + " does not wait for " + old.name);
      }
    }
  }
  push(stream, [number = stream->number, name = name, work](Guard& held) { run(held, number, name, work); });
  for (const Access& access : accesses) {
    unfinished.push_back({access, stream->number, stream->clock[stream->number], name});
  }
  setting("queued")++;
  return SUCCESS;
}

void requireIdle(Guard& guard, const Access& range, const std::string& action) {
  Clock users;
  for (const Unfinished& old : unfinished) {
    if (!conflict(range, old.access)) continue;
    violation(SUCCESS, "early free: " + action + " does not wait for " + old.name);
    merge(users, {{old.stream, old.step}});
  }
  progress.wait(guard, [&] { return reached(users); });
}

void drain(Guard& guard) {
  Clock all;
  for (Stream* stream : streams) merge(all, stream->clock);
  progress.wait(guard, [&] { return reached(all); });
  observe(all);
}

extern "C" {

const char* emulatorTakeTrace() {
  thread_local std::string taken;
  Guard guard(lock);
  taken = std::move(trace);
  trace.clear();
  return taken.c_str();
}

Result cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -5;
  return SUCCESS;
}

Result cuStreamCreateWithPriority(Stream** stream, unsigned, int) {
  static int count;
  Guard guard(lock);
  if (Result error = checkContext()) return error;
  *stream = new Stream{++count};
  (*stream)->thread = std::thread(serve, *stream);
  streams.insert(*stream);
  setting("handles")++;
  return SUCCESS;
}

Result cuStreamDestroy_v2(Stream* stream) {
  Guard guard(lock);
  if (streams.erase(stream) == 0) return violation(INVALID_HANDLE, "a stream was destroyed twice");
  stream->destroyed = true;
  stream->queued.notify_one();
  guard.unlock();
  stream->thread.join();
  guard.lock();
  observe(stream->clock);
  setting("handles")--;
  delete stream;
  return checkContext();
}

Result cuStreamSynchronize(Stream* stream) {
  Guard guard(lock);
  if (Result error = check(stream)) return error;
  Clock awaited = stream->clock;
  progress.wait(guard, [&] { return reached(awaited); });
  observe(awaited);
  return checkContext();
}

Result cuStreamWaitEvent(Stream* stream, Event* event, unsigned) {
  Guard guard(lock);
  if (Result error = check(stream)) return error;
  if (Result error = check(event)) return error;
  if (setting("dropWaits")) return SUCCESS;
  merge(stream->clock, *event);
  push(stream, [awaited = Clock(*event)](Guard& held) { progress.wait(held, [&] { return reached(awaited); }); });
  return SUCCESS;
}

Result cuEventCreate(Event** event, unsigned flags) {
  Guard guard(lock);
  if (Result error = checkContext()) return error;
  constexpr unsigned DISABLE_TIMING = 2;
  events.insert(*event = new Event{{}, !(flags & DISABLE_TIMING)});
  setting("handles")++;
  return SUCCESS;
}

Result cuEventDestroy_v2(Event* event) {
  Guard guard(lock);
  if (events.erase(event) == 0) return violation(INVALID_HANDLE, "an event was destroyed twice");
  delete event;
  setting("handles")--;
  return checkContext();
}

Result cuEventRecord(Event* event, Stream* stream) {
  Guard guard(lock);
  if (Result error = check(stream)) return error;
  if (Result error = check(event)) return error;
  if (event->timed) push(stream, [event](Guard&) { event->microseconds = microseconds(); });
  static_cast<Clock&>(*event) = stream->clock;
  return SUCCESS;
}

Result cuEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  Guard guard(lock);
  if (check(start) || check(end) || !start->timed || !end->timed) return INVALID_HANDLE;
  if (!reached(*start) || !reached(*end)) return violation(NOT_READY, "the time of an event that has not passed");
  *milliseconds = (end->microseconds - start->microseconds) / 1000.0f;
  return SUCCESS;
}

Result cuEventQuery(Event* event) {
  Guard guard(lock);
  if (Result error = check(event)) return error;
  if (setting("endEventsEarly")) return SUCCESS;
  if (!reached(*event)) return NOT_READY;
  observe(*event);
  return SUCCESS;
}

Result cuEventSynchronize(Event* event) {
  Guard guard(lock);
  if (Result error = check(event)) return error;
  if (setting("endEventsEarly")) return SUCCESS;
  setting("hostWaits")++;
  Clock awaited = *event;
  progress.wait(guard, [&] { return reached(awaited); });
  observe(awaited);
  return checkContext();
}

}  // extern "C"
}  // namespace emulator
