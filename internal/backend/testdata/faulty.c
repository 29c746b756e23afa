// A wgpu-native that fails on demand. It is linked against the real one, which supplies every function
// that is not defined here. Its adapter poses as hardware unless SOFTWARE is set.
//
// FAULT names the fault. One that strikes mid-batch waits for the file named by TRIGGER to exist.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wgpu.h"

#define REAL(name) ((__typeof__(&name))dlsym(dlopen(REAL_LIBRARY, RTLD_NOW), #name))

static WGPUDeviceLostCallbackInfo lost;

static int is(const char *fault) { return getenv("FAULT") && !strcmp(getenv("FAULT"), fault); }

static int strikes(const char *fault) { return is(fault) && access(getenv("TRIGGER"), F_OK) == 0; }

static void hang(void) {
  for (;;) pause();
}

uint32_t wgpuGetVersion(void) { return is("version") ? 0x19000202 : REAL(wgpuGetVersion)(); }

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo *info) {
  WGPUStatus status = REAL(wgpuAdapterGetInfo)(adapter, info);
  info->adapterType = getenv("SOFTWARE") ? WGPUAdapterType_CPU : WGPUAdapterType_DiscreteGPU;
  return status;
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                                    WGPURequestDeviceCallbackInfo callback) {
  if (is("hang-at-open")) hang();
  if (is("abort-at-open")) abort();
  lost = descriptor->deviceLostCallbackInfo;
  return REAL(wgpuAdapterRequestDevice)(adapter, descriptor, callback);
}

void wgpuComputePassEncoderDispatchWorkgroups(WGPUComputePassEncoder pass, uint32_t x, uint32_t y, uint32_t z) {
  if (!is("idle-kernels")) REAL(wgpuComputePassEncoderDispatchWorkgroups)(pass, x, y, z);
}

void wgpuQueueSubmit(WGPUQueue queue, size_t count, const WGPUCommandBuffer *commands) {
  if (is("print")) {
    puts("noise on standard output");
    fflush(stdout);
    fputs("noise on standard error\n", stderr);
  }
  if (strikes("hang")) {
    unlink(getenv("TRIGGER"));  // Tells the test that the hang has begun.
    hang();
  }
  if (strikes("abort")) {
    fputs("the driver panicked\n", stderr);
    abort();
  }
  if (strikes("segfault")) *(volatile int *)0 = 0;
  if (strikes("lose")) {
    lost.callback(NULL, WGPUDeviceLostReason_Unknown, (WGPUStringView){"unplugged", 9}, lost.userdata1, lost.userdata2);
  }
  REAL(wgpuQueueSubmit)(queue, count, commands);
}
