import { anyOf, classifier } from '../vocabulary';

/*
 * The rest of the x86, as far as the FPU stack cares: which instructions change the flow, and which words are
 * instructions at all. Any other word may be a macro that pushes or pops.
 */

/** A `trap` asks the system for a service, which may be to end the program. */
export type CpuKind = 'plain' | 'jump' | 'branch' | 'call' | 'return' | 'trap' | 'stop';

const condition = anyOf('n?[abgl]e? n?[ceopsz] pe po');

const integer = anyOf(`
  aa[adms] ad[cd] adcx adox andn? arpl bextr bls(?:i|r|msk) bound bs[fr] bswap bt[crs]? bzhi cbtw cbw cdqe? cl[cdi]
  clflush(?:opt)? clt[dqs] cmc cmps? cmpsd cmpxchg(?:8b|16b)? cpuid cqo cqto crc32 cwde? cwt[dl] da[as] dec
  endbr(?:32|64) enter hlt i?div i?mul inc? insd? into invd invlpg l[defgs]s lahf lar lea leave [lms]fence [ls][gil]dt
  [ls]msw lodsd? lsl ltr [lt]zcnt mov movabs movbe movs movsx?d mov[sz]x mov[sz][bwl] mulx neg no[pt] or out outsd?
  pause pdep pext pop popcnt (?:pop|push)[af]d? push r[co][lr] rd(?:msr|pmc|rand|seed|tscp?) rorx s[ah][lr]x? sahf
  salc sbb scasd? sh[lr]d st[cdir] stosd? sub swapgs test ver[rw] wbinvd wrmsr xadd xchg x[gs]etbv xlat xor
  xsave(?:c|s|opt)?(?:64)? (?:set|cmov)${condition}
`);

const vector = anyOf(`
  (?:add|sub|mul|div|sqrt|rsqrt|rcp|min|max|andn?|x?or|u?comi|cmp[a-z]*|round|shuf|unpck[hl]|blendv?|dp)[ps][sd]
  (?:hadd|hsub|addsub|insert|extract)p[sd] cvt\\w+2\\w+ mov(?:[ahlu]|hl|lh|msk|nt)?[ps][sd] mov(?:d|dq[au]|s?[dhl]dup)
  mov(?:nt(?:i|q|dqa?)|q2dq|dq2q) maskmov\\w+ lddqu (?:ld|st)mxcsr prefetch\\w* aes\\w+ sha(?:1|256)\\w+
  p(?:abs|ack|add|alignr|and|avg|blend|clmul|cmp|extr|hadd|hsub|insr|madd|max|min|mov|mul|sad|shuf|sign)[a-z]*
  p(?:sll|sra|srl|sub|test|unpck)[a-z]* px?or pf(?:add|subr?|mul|acc|min|max|rcp\\w*|rsq\\w+|cmp\\w+|2i[dw]) pi2f[dw]
`);

/** Takes a mnemonic in lower case, with or without AT&T's suffix. */
export const cpuKindOf = classifier<CpuKind>({
  jump: 'l?jmp[wlq]?',
  branch: `j${condition} j[er]?cxz loop(?:n?[ez])?[wldq]?`,
  call: 'l?call[wlq]? invoke',
  return: '[il]?ret[nfwldq]?',
  trap: 'int[13]? syscall sysenter',
  stop: 'ud2a? sysret[lq]? sysexit',
  plain: `${integer}[bwlq]? v?${vector}[lq]? vzero(?:upper|all) v(?:fn?m(?:add|sub)|broadcast|perm|insert|extract)\\w+`,
});

export const prefixes =
  /^(?:rep(?:n?[ez])?|lock|notrack|bnd|[c-gs]s|[ao](?:16|32|64)|(?:data|addr)(?:16|32)|rex(?:64|\.w)?)$/;

export const generalRegister = /^(?:[er]?(?:[a-d]x|[sd]i|[sb]p)|[a-d][lh]|r(?:[89]|1[0-5])[dwb]?)$/i;

/** Completion offers these beside the FPU's own. */
export const commonMnemonics = [
  'add and call cmp dec inc ja jae jb jbe je jg jge jl jle jmp jne jnp jnz jp jz',
  'lea leave loop mov neg or pop push ret sahf shl shr sub test xor',
].flatMap((line) => line.split(' '));
