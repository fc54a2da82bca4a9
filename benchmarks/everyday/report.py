"""The table and the plot of the everyday programs."""
import math
import statistics
from dataclasses import dataclass, field

PEERS = ("PyTorch", "torch.compile")


@dataclass
class Row:
    group: str
    name: str
    bound: str
    data: str = ""
    ms: float = 0
    of_copy: float = 0
    peers: dict[str, float] = field(default_factory=dict)
    error: str = ""

    @property
    def speed_up(self) -> float:
        return min(self.peers.values()) / self.ms


def groups(rows: list[Row]) -> dict[str, list[Row]]:
    return {row.group: [other for other in rows if other.group == row.group] for row in rows}


def summary(rows: list[Row]) -> list[str]:
    """A group in which a program failed has no mean."""
    if any(row.error for row in rows):
        return [f"{sum(bool(row.error) for row in rows)} of {len(rows)} programs failed"]
    worst = min(rows, key=lambda row: row.speed_up)
    lines = [f"geometric mean of the speed-up: {statistics.geometric_mean(row.speed_up for row in rows):.2f}, "
             f"with {sum(row.speed_up < 1 for row in rows)} of {len(rows)} below 1",
             f"worst speed-up: {worst.speed_up:.2f}, {worst.name}"]
    slowest = min((row for row in rows if row.bound == "memory"), key=lambda row: row.of_copy, default=None)
    return lines + ([f"least of copy, where bound by memory: {slowest.of_copy:.2f}, {slowest.name}"] if slowest else [])


def table(rows: list[Row]) -> str:
    """Times are in milliseconds. The fraction of copy is in brackets where arithmetic is the bound."""
    lines = []
    for group, members in groups(rows).items():
        lines.append(f"{group:<24}{'largest input':<28}{'weft, ms':>9}{PEERS[0]:>9}{PEERS[1]:>15}{'of copy':>9}{'speed-up':>10}")
        for row in members:
            if row.error:
                lines.append(f"{row.name:<24}FAILED: {row.error}")
                continue
            of_copy = f"{row.of_copy:.2f} " if row.bound == "memory" else f"({row.of_copy:.2f})"
            lines.append(f"{row.name:<24}{row.data:<28}{row.ms:>9.4g}{row.peers[PEERS[0]]:>9.4g}{row.peers[PEERS[1]]:>15.4g}"
                         f"{of_copy:>10}{row.speed_up:>9.2f}")
        lines += [*summary(members), ""]
    return "\n".join(lines)


def svg(rows: list[Row], machine: str) -> str:
    """A bar from 1 to each speed-up, on a logarithmic axis."""
    width, left, right, pitch = 760, 230, 60, 18
    powers = [0.0, *(math.log2(row.speed_up) for row in rows if not row.error)]
    least, most = math.floor(min(powers)), math.floor(max(powers)) + 1

    def x(speed_up: float) -> float:
        return left + (math.log2(speed_up) - least) / (most - least) * (width - left - right)

    def text(at_x: float, at_y: float, words: str, anchor: str = "start") -> str:
        return f'<text x="{at_x:.0f}" y="{at_y:.0f}" text-anchor="{anchor}" fill="#222">{words}</text>'

    parts, y = [text(12, 22, f"Speed-up over the better of PyTorch and torch.compile: {machine}")], 30
    for group, members in groups(rows).items():
        parts.append(text(12, y + pitch, f"{group}: {summary(members)[0]}"))
        y += pitch + 10
        for power in range(least, most + 1):
            at, depth = x(2.0**power), pitch * len(members)
            parts += [f'<path d="M{at:.0f} {y}v{depth}" stroke="{"#ddd" if power else "#222"}"/>',
                      text(at, y + depth + 16, f"{2**power}" if power >= 0 else f"1/{2**-power}", "middle")]
        for row in sorted(members, key=lambda row: 0 if row.error else -row.speed_up):
            value = 1 if row.error else row.speed_up
            wins = value >= 1
            parts += [text(12, y + 13, row.name),
                      f'<path d="M{x(1):.1f} {y + 9}H{x(value):.1f}" stroke="{"#0072b2" if wins else "#d55e00"}" stroke-width="12"/>',
                      text(x(value) + (5 if wins else -5), y + 13, "failed" if row.error else f"{value:.2f}", "start" if wins else "end")]
            y += pitch
        y += 26
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {y}" font-family="sans-serif" font-size="13">',
                      '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])
