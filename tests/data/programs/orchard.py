"""For cProfile: recursion, a cycle, two methods of one name, a generator and built-ins."""


def weigh(count):
    return sum(n * n for n in range(count))


def climb(height):
    return weigh(500) + (climb(height - 1) if height else 0)


def prune(depth):
    return weigh(2000) + (graft(depth - 1) if depth else 0)


def graft(depth):
    return prune(depth - 1) if depth else 0


class Apple:
    def __init__(self):
        self.weight = weigh(3000)


class Pear:
    def __init__(self):
        self.weight = weigh(1000)


def main():
    climb(9)
    prune(7)
    sorted([Apple(), Pear(), Pear()], key=lambda fruit: fruit.weight)


main()
