# The chain of steps that carries out a recipe: which kind of step runs each pass, and the moves and conversions
# around them. Every chain for one recipe gives the same bits, so the cheapest is taken.

from fastresize._engine.memory cimport Arena
from fastresize._engine.recipe cimport Recipe
from fastresize._engine.step cimport Schedule

# `schedule` has its problem, machine and choices. Fills in the rest.
cdef int choose_steps(Schedule* schedule, const Recipe* recipe, Arena* arena) noexcept nogil
