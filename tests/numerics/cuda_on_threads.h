// Just enough of CUDA to build a generated kernel's stand-alone file as host C++. Each CUDA thread is a real thread.
// Generated kernels shuffle and vote only where the whole block comes, so one barrier serves for all.

#include <math.h>
#include <string.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#define __global__
#define __device__
#define __shared__ static

struct Index {
  unsigned x;
};
static thread_local Index threadIdx;
static Index blockIdx, blockDim;
static std::mutex block_mutex;

static void __syncthreads() {
  static std::condition_variable all_came;
  static unsigned waiting, round;
  std::unique_lock<std::mutex> lock(block_mutex);
  const unsigned mine = round;
  if (++waiting < blockDim.x) return all_came.wait(lock, [&] { return round != mine; });
  waiting = 0;
  ++round;
  all_came.notify_all();
}

template <typename T>
std::vector<T> from_all_lanes(T value) {
  static T values[1024];
  values[threadIdx.x] = value;
  __syncthreads();
  std::vector<T> warp(values + threadIdx.x / 32 * 32, values + threadIdx.x / 32 * 32 + 32);
  __syncthreads();
  return warp;
}

template <typename T>
T from_lane_of_own_segment(T value, unsigned lane, unsigned width) {
  const unsigned own = threadIdx.x % 32;
  return from_all_lanes(value)[lane / width == own / width ? lane : own];
}

template <typename T>
T __shfl_sync(unsigned, T value, unsigned lane, unsigned width) {
  return from_all_lanes(value)[(threadIdx.x % 32 & ~(width - 1)) | lane % width];
}
template <typename T>
T __shfl_xor_sync(unsigned, T value, unsigned mask, unsigned width) {
  return from_lane_of_own_segment(value, threadIdx.x % 32 ^ mask, width);
}
template <typename T>
T __shfl_up_sync(unsigned, T value, unsigned delta, unsigned width) {
  return from_lane_of_own_segment(value, threadIdx.x % 32 - delta, width);
}
template <typename T>
T __shfl_down_sync(unsigned, T value, unsigned delta, unsigned width) {
  return from_lane_of_own_segment(value, threadIdx.x % 32 + delta, width);
}

static unsigned __ballot_sync(unsigned, unsigned vote) {
  unsigned votes = 0;
  for (const unsigned each : from_all_lanes(vote)) votes = votes >> 1 | each << 31;
  return votes;
}

static void atomicAdd(unsigned* sum, unsigned amount) {
  const std::lock_guard<std::mutex> lock(block_mutex);
  *sum += amount;
}

template <typename To, typename From>
To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
#define __float_as_uint same_bits<unsigned, float>
#define __uint_as_float same_bits<float, unsigned>
#define __double_as_longlong same_bits<long long, double>
#define __longlong_as_double same_bits<double, long long>

#define __popcll __builtin_popcountll
static int __clz(unsigned a) { return a == 0 ? 32 : __builtin_clz(a); }
static unsigned __brev(unsigned a, int bits = 32) {
  return bits == 0 ? 0 : a << 31 >> (32 - bits) | __brev(a >> 1, bits - 1);
}
static unsigned __umulhi(unsigned long long a, unsigned b) { return a * b >> 32; }
static int __mulhi(long long a, int b) { return a * b >> 32; }
static unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return by % 32 == 0 ? low : low >> by % 32 | high << (32 - by % 32);
}
static unsigned __byte_perm(unsigned a, unsigned b, unsigned selector) {
  unsigned picked = 0;
  for (int shift = 12; shift >= 0; shift -= 4) {
    picked = picked << 8 | ((selector >> shift & 4 ? b : a) >> (selector >> shift & 3) * 8 & 0xff);
  }
  return picked;
}

enum cudaError_t { cudaSuccess };
enum Direction { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
static const char* cudaGetErrorString(cudaError_t) { return ""; }
static cudaError_t cudaSetDevice(int) { return cudaSuccess; }
static cudaError_t cudaMalloc(void** memory, size_t bytes) { return *memory = malloc(bytes), cudaSuccess; }
static cudaError_t cudaMemset(void* memory, int byte, size_t bytes) { return memset(memory, byte, bytes), cudaSuccess; }
static cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, Direction) {
  return memcpy(to, from, bytes), cudaSuccess;
}

static cudaError_t cudaLaunchKernel(const void* kernel, unsigned blocks, unsigned block, void** arguments, int, int) {
  using Word = unsigned long long;
  blockDim.x = block;
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
    std::vector<std::thread> threads;
    for (unsigned t = 0; t < block; ++t) {
      threads.emplace_back([=] {
        threadIdx.x = t;
        ((void (*)(const Word*, Word*))kernel)(*(Word**)arguments[0], *(Word**)arguments[1]);
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
  return cudaSuccess;
}
