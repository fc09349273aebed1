#-----------
snapshot=0
#-----------
time=0.25
mem_heap_B=4096
mem_heap_extra_B=0
mem_stacks_B=0
heap_tree=detailed
n1: 4096 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
 n0: 0 in 2 places, all below massif's threshold (1)
#-----------
snapshot=1
#-----------
time=0.5
mem_heap_B=0
mem_heap_extra_B=0
mem_stacks_B=0
heap_tree=detailed
n3: 0 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
desc: heaptrack
cmd: ./server
time_unit: s
