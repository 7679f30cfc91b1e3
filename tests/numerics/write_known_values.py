#!/usr/bin/env python3
"""Prints known_values.txt: math functions at 400 bits by mpmath, which shares nothing with the suite's references."""

import math
import random

import mpmath as mp

mp.mp.prec = 400


def erfcx(x):
    return mp.exp(x * x) * mp.erfc(x) if x < 100 else mp.hyperu(0.5, 0.5, x * x) / mp.sqrt(mp.pi)


def erfcinv(y):
    if y > 1e-20:
        return mp.erfinv(1 - y)
    return mp.findroot(lambda x: mp.log(mp.erfc(x) / y), mp.sqrt(-mp.log(y)))


def length(*coordinates):
    return mp.norm(coordinates)


# Each function with the arguments at which its reference changes its method or is hardest.
HUGE = [1e22, 6381956970095103 * 2.0**797, 1.7e308]
BESSEL = [1e-300, 2.4048, 7.9, 24.9, 25.1, 1e15]
FUNCTIONS = {
    "rsqrt": (lambda x: 1 / mp.sqrt(x), [5e-324, 1e308]),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), [5e-324, -1e308]),
    "rcbrt": (lambda x: mp.sign(x) / mp.cbrt(abs(x)), [-27.5]),
    "exp": (mp.exp, [-744.0, 709.7]),
    "exp2": (lambda x: 2**x, [-1070.5]),
    "exp10": (lambda x: 10**x, [308.1]),
    "expm1": (mp.expm1, [1e-300, -0.49, 0.51]),
    "log": (mp.log, [5e-324, 1 - 2**-53, 1.42, 1.43]),
    "log2": (lambda x: mp.log(x, 2), [1 + 2**-52]),
    "log10": (mp.log10, [1e308]),
    "log1p": (mp.log1p, [1e-300, -0.24, 0.26, -1 + 2**-53]),
    "sin": (mp.sin, HUGE + [math.pi, 0.74, -0.76]),
    "cos": (mp.cos, HUGE + [math.pi / 2]),
    "tan": (mp.tan, HUGE + [-math.pi / 2]),
    "sinpi": (mp.sinpi, [5e-324, 1 - 2**-53, 2**51 + 0.5]),
    "cospi": (mp.cospi, [0.5 + 2**-53, -1e15 - 0.25]),
    "asin": (mp.asin, [1e-310, -1 + 2**-53]),
    "acos": (mp.acos, [1 - 2**-53, -0.99]),
    "atan": (mp.atan, [1e300, -1e-300]),
    "sinh": (mp.sinh, [1e-300, -710.4]),
    "cosh": (mp.cosh, [710.4]),
    "tanh": (mp.tanh, [-1e-300, 18.0]),
    "asinh": (mp.asinh, [-1e308, 1e-20]),
    "acosh": (mp.acosh, [1 + 2**-52, 1e308]),
    "atanh": (mp.atanh, [-1 + 2**-53, 1e-20]),
    "erf": (mp.erf, [1e-310, 3.99, -4.01]),
    "erfc": (mp.erfc, [3.99, 4.01, 27.0, -5.0]),
    "erfcx": (erfcx, [3.99, 4.01, -26.0, 1e308]),
    "erfinv": (mp.erfinv, [1e-310, 0.49, -0.51, 1 - 2**-53]),
    "erfcinv": (erfcinv, [5e-324, 1e-200, 1 + 2**-52, 2 - 2**-52]),
    "normcdf": (mp.ncdf, [-38.0]),
    "normcdfinv": (lambda p: -mp.sqrt(2) * erfcinv(2 * p), [5e-324, 0.5 + 2**-53, 0.975]),
    "tgamma": (mp.gamma, [1e-300, 171.6, -170.5, -3 + 2**-50]),
    "lgamma": (lambda x: mp.log(abs(mp.gamma(x))), [1 + 2**-52, 1 - 2**-25, 1 + 2**-23, 2 - 2**-30, 1e300, -30.5]),
    "cyl_bessel_i0": (lambda x: mp.besseli(0, x), [49.0, -51.0, 713.0]),
    "cyl_bessel_i1": (lambda x: mp.besseli(1, x), [49.0, -51.0, 1e-300]),
    "j0": (lambda x: mp.besselj(0, x), BESSEL),
    "j1": (lambda x: mp.besselj(1, x), BESSEL),
    "jn_128": (lambda x: mp.besselj(128, x), [2.4048, 100.0, 127.9, 128.1, 5000.0]),
    "y0": (lambda x: mp.bessely(0, x), BESSEL),
    "y1": (lambda x: mp.bessely(1, x), BESSEL),
    "yn_2": (lambda x: mp.bessely(2, x), [1e-100, 30.0]),
    "yn_10": (lambda x: mp.bessely(10, x), [9.9, 300.0]),
    "pow": (mp.power, [(1 + 2**-52, 1e18), (-3.5, 201.0), (1e-300, 1.07)]),
    "atan2": (mp.atan2, [(1e-300, 1e20), (1e-300, -1e300), (-3.0, -4.0)]),
    "hypot": (length, [(1e308, 1e308), (5e-324, 1e-323)]),
    "rhypot": (lambda *x: 1 / length(*x), [(1e308, -1e308)]),
    "norm3d": (length, [(1e-200, 2e-200, -3e-200)]),
    "rnorm3d": (lambda *x: 1 / length(*x), [(1.0, 2.0, 3.0)]),
    "norm4d": (length, [(1e200, 2e200, 3e200, 4e200)]),
    "rnorm4d": (lambda *x: 1 / length(*x), [(1.0, 2.0, 3.0, 4.0)]),
}


def print_row(name, function, arguments):
    value = function(*map(mp.mpf, arguments))
    if not isinstance(value, mp.mpf):
        return
    fraction, exponent = mp.frexp(value)
    high = float(fraction)
    print(name, high.hex(), float(fraction - high).hex(), exponent, *(x.hex() for x in arguments))


if __name__ == "__main__":
    random.seed(1)
    print(f"# Written by write_known_values.py with mpmath {mp.__version__}.")
    print("# NAME HIGH LOW EXPONENT ARGUMENT...: the value is (HIGH + LOW) 2^EXPONENT.")
    for name, (function, hard) in FUNCTIONS.items():
        points = [point if isinstance(point, tuple) else (point,) for point in hard]
        everyday = tuple(random.uniform(0, 1) + (name == "acosh") for _ in points[0])
        for point in points + [everyday]:
            print_row(name, function, point)
