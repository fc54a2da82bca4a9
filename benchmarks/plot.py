"""Draws the bandwidth of float softmax against the width of its rows, for weft and its peers."""
import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 760, 340, 56, 130, 36, 46
COLOURS = {"weft": "#0072b2", "torch.compile": "#d55e00", "PyTorch": "#e69f00", "Kokkos": "#777777", "Eigen": "#009e73"}


def curves(rows):
    """For weft and each peer, the fraction of copy at each width."""
    found = {}
    for row in rows:
        if row["name"].startswith(("softmax/float/", "sweep/softmax/")) and "error" not in row:
            for name, time in {"weft": row["ms"], **row["peers"]}.items():
                found.setdefault(name, {})[int(row["name"].rsplit("/", 1)[1])] = row["of_copy"] * row["ms"] / time
    return found


def svg(rows):
    def x(width):
        return LEFT + math.log2(width) / 20 * (WIDTH - LEFT - RIGHT)

    def y(fraction):
        return HEIGHT - BOTTOM - fraction / 1.1 * (HEIGHT - TOP - BOTTOM)

    def text(at_x, at_y, words, anchor="middle", colour="#222"):
        return f'<text x="{at_x:.0f}" y="{at_y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(LEFT, 20, "Softmax of float rows: bandwidth as a fraction of a copy's", "start"),
             text(x(1024), HEIGHT - 8, "width of a row")]
    for fraction in (0, 0.25, 0.5, 0.75, 1):
        parts += [f'<path d="M{LEFT} {y(fraction):.0f}H{WIDTH - RIGHT}" stroke="#ddd"/>', text(LEFT - 8, y(fraction) + 4, fraction, "end")]
    parts += [text(x(16**power), y(0) + 18, f"{16**power:,}") for power in range(6)]
    for place, (name, curve) in reversed(list(enumerate(curves(rows).items()))):
        colour, points = COLOURS.get(name, "#222"), [(x(width), y(value)) for width, value in sorted(curve.items())]
        line = " ".join(f"{a:.1f},{b:.1f}" for a, b in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="{2.5 if name == "weft" else 1.2}"/>')
        if name != "weft":
            parts += [f'<circle cx="{a:.1f}" cy="{b:.1f}" r="3" fill="{colour}"/>' for a, b in points]
        parts.append(text(WIDTH - RIGHT + 14, y(1) + 4 + 20 * place, name, "start", colour))
    return "\n".join(parts + ["</svg>\n"])
