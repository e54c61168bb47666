"""How often typed words find their part first: python -m benchmarks.words LIBRARY [--home DIR]

LIBRARY holds the screws, motors and standard parts of the FreeCAD-library. The queries are model-written, each with a
pattern for the files that would be right.
"""

import argparse
import re
import time

import numpy as np

from sketchretrieval import Filters, Library

QUERIES = {
    "nema17": "NEMA-17",
    "bolt M3": "Screw.*M3x|M3x.*Screw",
    "8x22x7": "608ZZ",
    "m6 x 20": "M6x20\\b",
    "M5-16": "M5x16\\b",
    "m4x12 allen": "M4x12\\b",
    "din912 m8x30": "M8x30 ISO4762",
    "DIN 912 M10 x 40": "M10x40 ISO4762",
    "iso 4762 m2.5x8": "M2,5x8 ",
    "socket screws m12x50": "M12x50\\b",
    "cap screw m16 x 60mm": "M16x60\\b",
    "screw M1.6": "M1,6x",
    "countersunk m3": "Countersunk.*M3",
    "csk m3x10": "Countersunk.*M3x10",
    "grub screw m3x4": "Setscrew_M3x4",
    "set screw": "Setscrew",
    "m3 nut": "Nut_M3\\b",
    "nuts M8": "Nut_M8\\b",
    "hex nut m 10": "Nut_M10\\b",
    "din 934 m5": "Nut_M5\\b",
    "nut 1/4": "Nut_1_4",
    "washer m8": "M8.*Washer",
    "wahser m3": "M3.*Washer",
    "iso7089 m10": "DIN 125.*M10",
    "spring washer m10": "DIN127.*M10",
    "circlip 12": "DIN471.*M12",
    "e-clip 8mm": "E_clip_8mm",
    "608": "608ZZ",
    "608zz": "608ZZ",
    "ball bearings 624": "624ZZ",
    "baering 623": "623ZZ",
    "bearing Ø8 Ø22": "608ZZ",
    "4 x 13 x 5": "624ZZ",
    "22x8x7mm": "608ZZ",
    "bearing bore 3": "623ZZ",
    "lm8uu": "LM8uu",
    "LM 12 UU": "LM12uu",
    "linear bearing 10": "LM10uu",
    "gt2 pulley": "GT2",
    "pulley bore 5": "GT2",
    "stepper motor 47mm": "Motor_47mm",
    "steppers nema 17 40": "Motor_40mm",
    '1/4" bolt': "Screw_1_4",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--home")
    options = parser.parse_args()
    library = Library(options.library, options.home)
    library.update()
    right, times = 0, []
    for words, wanted in QUERIES.items():
        start = time.perf_counter()
        files = [match.part.file for match in library.search(None, filters=Filters(words))]
        times.append(1000 * (time.perf_counter() - start))
        if files and re.search(wanted, files[0]):
            right += 1
        else:
            print(f"{words!r} finds {files[:1]}")
    print(f"{right} of {len(QUERIES)} first; the first took {times[0]:.0f} ms, and the p95 of the rest", end=" ")
    print(f"is {np.percentile(times[1:], 95):.1f} ms.")


if __name__ == "__main__":
    main()
