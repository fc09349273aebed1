<?xml version="1.0"?>

<valgrindoutput>

<protocolversion>4</protocolversion>
<protocoltool>memcheck</protocoltool>

<preamble>
  <line>Memcheck, a memory error detector</line>
  <line>Copyright (C) 2002-2022, and GNU GPL'd, by Julian Seward et al.</line>
  <line>Using Valgrind-3.19.0 and LibVEX; rerun with -h for copyright info</line>
  <line>Command: ./leaks errors</line>
</preamble>

<pid>7539</pid>
<ppid>7404</ppid>
<tool>memcheck</tool>

<args>
  <vargv>
    <exe>/usr/bin/valgrind.bin</exe>
    <arg>--xml=yes</arg>
    <arg>--xml-file=leaks.xml</arg>
    <arg>--num-callers=3</arg>
  </vargv>
  <argv>
    <exe>./leaks</exe>
    <arg>errors</arg>
  </argv>
</args>

<status>
  <state>RUNNING</state>
  <time>00:00:00:00.064 </time>
</status>

<error>
  <unique>0x0</unique>
  <tid>1</tid>
  <kind>InvalidRead</kind>
  <what>Invalid read of size 1</what>
  <stack>
    <frame>
      <ip>0x109240</ip>
      <obj>/home/demo/leaks</obj>
      <fn>read_past</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>46</line>
    </frame>
    <frame>
      <ip>0x1092D8</ip>
      <obj>/home/demo/leaks</obj>
      <fn>main</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>58</line>
    </frame>
  </stack>
  <auxwhat>Address 0x4a433c8 is 0 bytes after a block of size 5,000 alloc'd</auxwhat>
  <stack>
    <frame>
      <ip>0x48417B4</ip>
      <obj>/usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so</obj>
      <fn>malloc</fn>
    </frame>
    <frame>
      <ip>0x109272</ip>
      <obj>/home/demo/leaks</obj>
      <fn>main</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>52</line>
    </frame>
  </stack>
</error>

<error>
  <unique>0x5</unique>
  <tid>1</tid>
  <kind>InvalidRead</kind>
  <what>Invalid read of size 1</what>
  <stack>
    <frame>
      <ip>0x109240</ip>
      <obj>/home/demo/leaks</obj>
      <fn>read_past</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>46</line>
    </frame>
    <frame>
      <ip>0x1092EC</ip>
      <obj>/home/demo/leaks</obj>
      <fn>main</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>59</line>
    </frame>
  </stack>
  <auxwhat>Address 0x4a433c8 is 0 bytes after a block of size 5,000 alloc'd</auxwhat>
  <stack>
    <frame>
      <ip>0x48417B4</ip>
      <obj>/usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so</obj>
      <fn>malloc</fn>
    </frame>
    <frame>
      <ip>0x109272</ip>
      <obj>/home/demo/leaks</obj>
      <fn>main</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>52</line>
    </frame>
  </stack>
</error>


<status>
  <state>FINISHED</state>
  <time>00:00:00:01.065 </time>
</status>

<error>
  <unique>0x8</unique>
  <tid>1</tid>
  <kind>Leak_DefinitelyLost</kind>
  <xwhat>
    <text>96 (32 direct, 64 indirect) bytes in 1 blocks are definitely lost in loss record 2 of 5</text>
    <leakedbytes>96</leakedbytes>
    <leakedblocks>1</leakedblocks>
  </xwhat>
  <stack>
    <frame>
      <ip>0x48465EF</ip>
      <obj>/usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so</obj>
      <fn>calloc</fn>
    </frame>
    <frame>
      <ip>0x109185</ip>
      <obj>/home/demo/leaks</obj>
      <fn>allocate</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>14</line>
    </frame>
    <frame>
      <ip>0x1091A9</ip>
      <obj>/home/demo/leaks</obj>
      <fn>make_list</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>21</line>
    </frame>
  </stack>
</error>

<error>
  <unique>0x9</unique>
  <tid>1</tid>
  <kind>Leak_PossiblyLost</kind>
  <xwhat>
    <text>700 bytes in 1 blocks are possibly lost in loss record 3 of 5</text>
    <leakedbytes>700</leakedbytes>
    <leakedblocks>1</leakedblocks>
  </xwhat>
  <stack>
    <frame>
      <ip>0x48417B4</ip>
      <obj>/usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so</obj>
      <fn>malloc</fn>
    </frame>
    <frame>
      <ip>0x109283</ip>
      <obj>/home/demo/leaks</obj>
      <fn>main</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>53</line>
    </frame>
  </stack>
</error>

<error>
  <unique>0xb</unique>
  <tid>1</tid>
  <kind>Leak_DefinitelyLost</kind>
  <xwhat>
    <text>12,000 bytes in 4 blocks are definitely lost in loss record 5 of 5</text>
    <leakedbytes>12000</leakedbytes>
    <leakedblocks>4</leakedblocks>
  </xwhat>
  <stack>
    <frame>
      <ip>0x48465EF</ip>
      <obj>/usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so</obj>
      <fn>calloc</fn>
    </frame>
    <frame>
      <ip>0x109185</ip>
      <obj>/home/demo/leaks</obj>
      <fn>allocate</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>14</line>
    </frame>
    <frame>
      <ip>0x1091F3</ip>
      <obj>/home/demo/leaks</obj>
      <fn>lose_blocks</fn>
      <dir>/home/demo</dir>
      <file>leaks_and_errors.c</file>
      <line>34</line>
    </frame>
  </stack>
</error>

<errorcounts>
  <pair>
    <count>2</count>
    <unique>0x5</unique>
  </pair>
  <pair>
    <count>5</count>
    <unique>0x0</unique>
  </pair>
</errorcounts>

<suppcounts>
</suppcounts>

</valgrindoutput>

