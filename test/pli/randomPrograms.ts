import { Random } from '../../server/src/core/random';

/** The same thing in both languages. In C each step is a statement of its own, which fixes the order. */
interface Twin {
  readonly pli: string;
  readonly c: string;
}

const parameters = `(a, s, e, k) returns (float bin(64));
  dcl a(0:7) float bin(53), s(2, -1:1) float bin(24), e(4) float bin(64), k(4) fixed bin(31);`;
export const cParameters = 'double *a, float *s, long double *e, int *k';

/** `half` has no side effect, `third` is extended, and `bump` changes its argument. */
export const helpers: Twin = {
  pli: `half: proc (x) returns (float bin(53)); dcl x float bin(53); return (x / 2 + 1); end;
third: proc (x) returns (float bin(64)); dcl x float bin(64); return (x / 3); end;
bump: proc (x) returns (float bin(24)); dcl x float bin(53); x = x + 1; return (x); end;
`,
  c: `typedef long double real;
static double half(double x) { return (real)x / 2 + 1; }
static real third(real x) { return x / 3; }
static float bump(double *x) { *x = (real)*x + 1; return *x; }
double foreign(double *x);
static real least(real x, real y) { return y < x ? y : x; }
static real most(real x, real y) { return y > x ? y : x; }
static int modulo(long x, long y) { return (x % y + y) % y; }
`,
};

export type Calls = 'none' | 'own' | 'foreign';

class Generator {
  private readonly earlier: Twin[] = [];
  private names = 0;
  /** The control variables of the loops that are open. */
  private readonly counters: string[] = [];

  constructor(
    private readonly random: Random,
    private readonly calls: Calls,
  ) {}

  private integer(depth = 2): Twin {
    const { random } = this;
    if (depth === 0 || random.below(3) === 0) {
      const [at, counter, small] = [random.below(4), random.pick(this.counters), random.below(9)];
      if (counter && random.below(2)) return { pli: counter, c: counter };
      return random.below(3) ? { pli: `k(${at + 1})`, c: `(long)k[${at}]` } : { pli: `${small}`, c: `${small}L` };
    }
    const [x, y] = [this.integer(depth - 1), this.integer(depth - 1)];
    const operator = random.pick(['+', '-', '*', 'min', 'max']);
    if (operator.length === 1) return { pli: `(${x.pli} ${operator} ${y.pli})`, c: `(${x.c} ${operator} ${y.c})` };
    return {
      pli: `${operator}(${x.pli}, ${y.pli})`,
      c: `(${x.c} ${operator === 'min' ? '<' : '>'} ${y.c} ? ${x.c} : ${y.c})`,
    };
  }

  private subscript(lower: number, count: number): Twin {
    const offset = this.random.below(count);
    if (this.random.below(5)) return { pli: `${lower + offset}`, c: `${offset}` };
    const { pli, c } = this.integer();
    return { pli: `mod(${pli}, ${count}) + ${lower}`, c: `modulo(${c}, ${count})` };
  }

  private variable(name = this.random.pick([...'aaaase'])): Twin {
    if (name === 's') {
      const [row, column] = [this.subscript(1, 2), this.subscript(-1, 3)];
      return { pli: `s(${row.pli}, ${column.pli})`, c: `s[3 * ${row.c} + ${column.c}]` };
    }
    const { pli, c } = name === 'a' ? this.subscript(0, 8) : this.subscript(1, 4);
    return { pli: `${name}(${pli})`, c: `${name}[${c}]` };
  }

  /** A leaf that is a float only because the other operand is one. */
  private fixed(): Twin {
    const at = this.random.below(4);
    const constant = this.random.pick(['1', '2', '0.5', '3.25', '10', '1.5e3']);
    const choices = [
      { pli: constant, c: constant },
      { pli: `k(${at + 1})`, c: `k[${at}]` },
    ];
    return this.random.pick([...choices, { pli: `(k(${at + 1}) + 1)`, c: `(k[${at}] + 1)` }]);
  }

  private unary(size: number): Twin {
    const { random, calls } = this;
    const { pli, c } = this.float(size);
    const once = (use: string) => `({ real t = ${c}; ${use}; })`;
    const forms = [
      { pli: `(-${pli})`, c: `(-(real)${c})` },
      { pli: `abs(${pli})`, c: `__builtin_fabsl(${c})` },
      { pli: `sqrt(abs(${pli}))`, c: `__builtin_sqrtl(__builtin_fabsl(${c}))` },
      { pli: `(${pli}**2)`, c: once('t * t') },
      { pli: `(${pli}**-3)`, c: once('1 / (t * t * t)') },
    ];
    if (calls !== 'none')
      forms.push({ pli: `half((${pli}))`, c: `half(${c})` }, { pli: `third(${pli})`, c: `third(${c})` });
    if (calls === 'foreign') forms.push({ pli: `foreign((${pli}))`, c: `({ double d = ${c}; foreign(&d); })` });
    return random.pick(forms);
  }

  float(size: number): Twin {
    const { random, earlier } = this;
    if (size <= 1) {
      if (this.calls === 'none' || random.below(12)) return this.variable();
      const { pli, c } = this.variable('a');
      return { pli: `bump(${pli})`, c: `bump(&${c})` };
    }
    if (size < 6 && earlier.length > 0 && random.below(4) === 0) return random.pick(earlier);
    if (random.below(8) === 0) return this.unary(size - 1);
    // Splits that lean right make the stack deep, and even ones make every order deep.
    const left = random.pick([2, 2, size >> 1, size >> 1, 1 + random.below(size - 1)]) % size || 1;
    const x = left === 1 && random.below(3) === 0 ? this.fixed() : this.float(left);
    const y = this.float(size - left);
    const operator = random.below(12) ? random.pick([...'+-*/']) : random.pick(['min', 'max']);
    const [l, r] = [`l${this.names++}`, `r${this.names++}`];
    const use =
      operator.length === 1 ? `${l} ${operator} ${r}` : `${operator === 'min' ? 'least' : 'most'}(${l}, ${r})`;
    const twin = {
      pli: operator.length === 1 ? `(${x.pli} ${operator} ${y.pli})` : `${operator}(${x.pli}, ${y.pli})`,
      c: `({ real ${l} = ${x.c}; real ${r} = ${y.c}; ${use}; })`,
    };
    if (size < 6 && this.counters.length === 0 && twin.pli.length < 200) earlier.push(twin);
    return twin;
  }

  private condition(): Twin {
    const { random } = this;
    const [pli, c] = random.pick([
      ['<', '<'],
      ['<=', '<='],
      ['>', '>'],
      ['>=', '>='],
      ['=', '=='],
      ['^=', '!='],
    ]);
    const [x, y] = random.below(3)
      ? [this.float(1 + random.below(3)), this.float(1 + random.below(3))]
      : [this.integer(), this.integer()];
    const name = `c${this.names++}`;
    const test = { pli: `${x.pli} ${pli} ${y.pli}`, c: `({ real ${name} = ${x.c}; ${name} ${c} ${y.c}; })` };
    if (random.below(4)) return test;
    const other = this.condition();
    const joiner = random.pick([...'&|']);
    return {
      pli: `^(${test.pli}) ${joiner} (${other.pli})`,
      c: `({ int ${name}n = !${test.c}; ${name}n ${joiner} ${other.c}; })`,
    };
  }

  private loop(depth: number): Twin {
    const counter = `i${this.counters.length}`;
    const [from, to, by] = [this.integer(1), this.integer(1), this.random.pick([1, 2, -1])];
    this.counters.push(counter);
    const body = this.statements(depth - 1);
    const leaves = this.condition();
    this.counters.pop();
    const start = `${counter} = modulo(${from.c}, 5), last = modulo(${to.c}, 7)`;
    return {
      pli: `do ${counter} = mod(${from.pli}, 5) to mod(${to.pli}, 7) by ${by};\n${body.pli}if ${leaves.pli} then leave;\nend;`,
      c: `for (long ${start}; ${counter} ${by > 0 ? '<=' : '>='} last; ${counter} += ${by}) {\n${body.c}if (${leaves.c}) break;\n}`,
    };
  }

  private statement(depth: number): Twin {
    const { random } = this;
    const kind = random.below(depth > 0 ? 7 : 4);
    if (kind < 3) {
      const [value, target, name] = [this.float(1 + random.below(12)), this.variable(), `v${this.names++}`];
      return { pli: `${target.pli} = ${value.pli};`, c: `real ${name} = ${value.c}; ${target.c} = ${name};` };
    }
    if (kind === 3) {
      const [value, at] = [this.integer(), this.subscript(1, 4)];
      return { pli: `k(${at.pli}) = mod(${value.pli}, 19) - 9;`, c: `k[${at.c}] = modulo(${value.c}, 19) - 9;` };
    }
    if (kind === 4) return this.loop(depth);
    const [test, yes, no] = [this.condition(), this.statements(depth - 1), this.statements(depth - 1)];
    return {
      pli: `if ${test.pli} then do;\n${yes.pli}end; else do;\n${no.pli}end;`,
      c: `if (${test.c}) {\n${yes.c}} else {\n${no.c}}`,
    };
  }

  statements(depth: number): Twin {
    const all = Array.from({ length: 1 + this.random.below(3) }, () => this.statement(depth));
    return { pli: all.map(({ pli }) => `${pli}\n`).join(''), c: all.map(({ c }) => `${c}\n`).join('') };
  }
}

export interface Sample {
  readonly calls: Calls;
  pli(name: string): string;
  c(name: string): string;
}

/** A function of the arrays a, s, e and k: one expression, or statements and then one. */
export function randomFunction(seed: number, kind: 'expression' | 'procedure'): Sample {
  const random = new Random(seed);
  const calls = random.pick<Calls>(['none', 'none', 'own', 'foreign']);
  const generator = new Generator(random, calls);
  const body = kind === 'procedure' ? generator.statements(3) : { pli: '', c: '' };
  const result = generator.float(kind === 'procedure' ? 4 : 2 + random.below(70));
  const declarations = 'dcl foreign entry (float bin(53)) returns (float bin(53));';
  return {
    calls,
    pli: (name) => `${name}: proc ${parameters}\n  ${declarations}\n${body.pli}return (${result.pli});\nend;\n`,
    c: (name) => `real ${name}(${cParameters}) {\n${body.c}return ${result.c};\n}\n`,
  };
}
