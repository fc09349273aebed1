desc: xtree.produce_report
cmd: ./leaks
time_unit: ms
#-----------
snapshot=0
#-----------
time=802
mem_heap_B=17796
mem_heap_extra_B=0
mem_stacks_B=0
heap_tree=detailed
n3: 17796 curB : currently allocated Bytes
 n2: 12096 0x109185: allocate (leaks_and_errors.c:14)
  n1: 12000 0x1091F3: lose_blocks (leaks_and_errors.c:34)
   n0: 12000 0x109298: main (leaks_and_errors.c:55)
  n2: 96 0x1091A9: make_list (leaks_and_errors.c:21)
   n2: 64 0x1091BA: make_list (leaks_and_errors.c:22)
    n1: 32 0x1091BA: make_list (leaks_and_errors.c:22)
     n1: 32 0x1091D5: lose_list (leaks_and_errors.c:28)
      n0: 32 0x109293: main (leaks_and_errors.c:54)
    n1: 32 0x1091D5: lose_list (leaks_and_errors.c:28)
     n0: 32 0x109293: main (leaks_and_errors.c:54)
   n1: 32 0x1091D5: lose_list (leaks_and_errors.c:28)
    n0: 32 0x109293: main (leaks_and_errors.c:54)
 n0: 5000 0x109272: main (leaks_and_errors.c:52)
 n0: 700 0x109283: main (leaks_and_errors.c:53)
#-----------
snapshot=1
#-----------
time=802
mem_heap_B=9
mem_heap_extra_B=0
mem_stacks_B=0
heap_tree=detailed
n3: 9 curBk : currently allocated Blocks
 n2: 7 0x109185: allocate (leaks_and_errors.c:14)
  n1: 4 0x1091F3: lose_blocks (leaks_and_errors.c:34)
   n0: 4 0x109298: main (leaks_and_errors.c:55)
  n2: 3 0x1091A9: make_list (leaks_and_errors.c:21)
   n2: 2 0x1091BA: make_list (leaks_and_errors.c:22)
    n1: 1 0x1091BA: make_list (leaks_and_errors.c:22)
     n1: 1 0x1091D5: lose_list (leaks_and_errors.c:28)
      n0: 1 0x109293: main (leaks_and_errors.c:54)
    n1: 1 0x1091D5: lose_list (leaks_and_errors.c:28)
     n0: 1 0x109293: main (leaks_and_errors.c:54)
   n1: 1 0x1091D5: lose_list (leaks_and_errors.c:28)
    n0: 1 0x109293: main (leaks_and_errors.c:54)
 n0: 1 0x109272: main (leaks_and_errors.c:52)
 n0: 1 0x109283: main (leaks_and_errors.c:53)
