// Model kernels in which each element stands alone.
#pragma once
#include "hash.cuh"

// In the order of the Java enums.
enum DataType { BOOL, INT8, UINT8, INT16, INT32, INT64, FLOAT16, BFLOAT16, FLOAT32, FLOAT64 };
enum Activation { IDENTITY, RELU, ELU, GELU };

struct Dropout {
  Bits key;
  Long threshold;
  double scale;

  DEVICE float factor(Long index) const {
    return hashOfId(key, index) < static_cast<unsigned>(threshold) ? 0.0f : static_cast<float>(scale);
  }
};

DEVICE float halfToFloat(unsigned half) {
  unsigned magnitude = (half & 0x7fff) << 13;
  bool finite = (half & 0x7c00) != 0x7c00;
  float value = finite ? __uint_as_float(magnitude) * 0x1.0p112f : __uint_as_float(magnitude | 0x7f800000);
  return half & 0x8000 ? -value : value;
}

DEVICE float elementAsFloat(In<char> in, Long type, Long i) {
  switch (type) {
    case INT8: return in.as<const signed char>()[i];
    case INT16: return in.as<const short>()[i];
    case INT32: return in.as<const int>()[i];
    case INT64: return static_cast<double>(in.as<const Long>()[i]);
    case FLOAT16: return halfToFloat(in.as<const unsigned short>()[i]);
    case BFLOAT16: return __uint_as_float(static_cast<unsigned>(in.as<const unsigned short>()[i]) << 16);
    case FLOAT32: return in.as<const float>()[i];
    case FLOAT64: return in.as<const double>()[i];
    default: return in.as<const unsigned char>()[i];
  }
}

KERNEL(fillFloats, double value, Out<float> out) {
  FOR_EACH(i, out.size()) out.set(i, value);
}

KERNEL(toFloats, In<char> in, Long type, Out<float> out) {
  FOR_EACH(i, out.size()) out.set(i, elementAsFloat(in, type, i));
}

KERNEL(takeColumn, In<int> in, Long columns, Long column, Out<int> out) {
  FOR_EACH(i, out.size()) out.set(i, in[i * columns + column]);
}

KERNEL(scaleFloats, double factor, In<float> x, Long add, Out<float> out) {
  FOR_EACH(i, out.size()) out.put(i, static_cast<float>(factor) * x[i], add);
}

KERNEL(multiplyFloats, In<float> a, In<float> b, Long add, Out<float> out) {
  FOR_EACH(i, out.size()) out.put(i, a[i] * b[i], add);
}

KERNEL(activate, In<float> x, In<float> bias, Long activation, Dropout dropout, Out<float> out, Out<float> slopes) {
  FOR_EACH(i, out.size()) {
    float value = bias.present() ? x[i] + bias[i % bias.size()] : x[i];
    float slope = 1;
    if (activation == GELU) {
      float cdf = 0.5f * (1 + erff(value * 0.70710678f));
      slope = cdf + value * 0.39894228f * expf(-0.5f * value * value);
      value *= cdf;
    } else if (activation != IDENTITY && value <= 0) {
      slope = activation == ELU ? expf(value) : 0;
      value = activation == ELU ? expm1f(value) : 0;
    }
    float factor = dropout.factor(i);
    out.set(i, value * factor);
    if (slopes.present()) slopes.set(i, slope * factor);
  }
}

KERNEL(sigmoidLoss, In<float> logits, In<float> targets, double scale, Out<float> losses, Out<float> gradient) {
  FOR_EACH(i, logits.size()) {
    float x = logits[i];
    float target = targets[i] >= 0 && targets[i] <= 1 ? targets[i] : NAN;
    float tail = expf(-fabsf(x));
    losses.set(i, static_cast<float>(scale) * (fmaxf(x, 0) - x * target + log1pf(tail)));
    gradient.set(i, static_cast<float>(scale) * ((x >= 0 ? 1 : tail) / (1 + tail) - target));
  }
}

KERNEL(adam, double stepSize, double rootCorrection, double beta1, double beta2, double epsilon, double weightDecay,
       double maxNorm, In<float> squaredNorm, In<float> gradient, Out<float> values, Out<float> means,
       Out<float> squares) {
  float clip = squaredNorm.present() ? fminf(1, static_cast<float>(maxNorm) / (sqrtf(squaredNorm[0]) + 1e-6f)) : 1;
  float keepMean = beta1;
  float keepSquare = beta2;
  FOR_EACH(i, values.size()) {
    float g = gradient[i] * clip + static_cast<float>(weightDecay) * values[i];
    float mean = keepMean * means[i] + (1 - keepMean) * g;
    float square = keepSquare * squares[i] + (1 - keepSquare) * g * g;
    float root = sqrtf(square) * static_cast<float>(rootCorrection) + static_cast<float>(epsilon);
    means.set(i, mean);
    squares.set(i, square);
    values.set(i, values[i] - static_cast<float>(stepSize) * mean / root);
  }
}
