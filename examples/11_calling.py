"""Calling from Python: a built project is a function of NumPy arrays.

./scale scale.prj && make -C scale.prj sw_emu
PYTHONPATH=tools python3 examples/11_calling.py scale.prj
"""

import sys

import numpy as np

import hcl_project

with hcl_project.load(sys.argv[1]) as scale:
    # Fixed point is given as real values here, and the outputs come back as new arrays.
    print(*scale(gain=2.5, A=np.array([2, -4, 100, 30000])))
