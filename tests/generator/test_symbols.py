"""What opgen reads from objects: as_called(...) and --audit."""

import re

import pytest
from support.instances import GXX, compile_units, defined, generate, write
from support.paths import needs_nvcc, opgen, run

HEADER = """
#pragma once
#include <string>
#include <type_traits>
#include <vector>
namespace lib {
enum class Mode { a, b };
inline float op(float x) { return x; }
struct Add {};
struct Plain { template <class T> void set(T); template <class T> T get() const; };
template <class T> struct Buffer {
    Buffer(int);
    template <class U> Buffer(U, U);
    ~Buffer();
    int size() const;
    T &operator[](int);
    explicit operator bool() const;
    bool operator<(const Buffer &) const;
    template <class U> U as(U) &&;
    std::string name() const;
    T rest(T);
    T shown() { return hidden(); }
    static T zero();
    static int count;
    struct Inner { void f(); };
  private:
    T hidden();
};
template <class F> void blend(float, F);
template <class F> void blend(F *, int);
template <Mode, unsigned, bool, char, float (*)(float)>
std::string values(std::vector<int>, int (*)(int));
template <class T> auto plus(T a, T b) -> decltype(a + b);
template <class T, std::enable_if_t<(sizeof(T) > 2), void *> = nullptr>
    std::enable_if_t<(sizeof(T) < 9)> only(T);
template <class... A> void pack(A &&...);
template <class T> int (*pointer(T))(int);
template <template <class> class C> int array(const int (&)[3], ...);
template <class T> bool operator<(Add, Buffer<T> &);
template <class T> int unlisted();
}
"""
DEFINITIONS = """
#include "lib.h"
namespace lib {
template <class T> void Plain::set(T) {}
template <class T> T Plain::get() const { return 1; }
template <class T> Buffer<T>::Buffer(int) {}
template <class T> template <class U> Buffer<T>::Buffer(U, U) {}
template <class T> Buffer<T>::~Buffer() {}
template <class T> int Buffer<T>::size() const { return 2; }
template <class T> T &Buffer<T>::operator[](int) { static T one = 3; return one; }
template <class T> Buffer<T>::operator bool() const { return true; }
template <class T> bool Buffer<T>::operator<(const Buffer &) const { return true; }
template <class T> template <class U> U Buffer<T>::as(U u) && { return u; }
template <class T> std::string Buffer<T>::name() const { return "four"; }
template <class T> T Buffer<T>::rest(T x) { return x % 2; } // which a float cannot have
template <class T> T Buffer<T>::hidden() { return 5; }
template <class T> T Buffer<T>::zero() { return 0; }
template <class T> int Buffer<T>::count = 6;
template <class T> void Buffer<T>::Inner::f() {}
template <class F> void blend(float, F) {}
template <class F> void blend(F *, int) {}
template <Mode M, unsigned N, bool, char C, float (*)(float)>
std::string values(std::vector<int>, int (*)(int)) { return std::string(N + int(M), C); }
template <class T> auto plus(T a, T b) -> decltype(a + b) { return a + b; }
template <class T, std::enable_if_t<(sizeof(T) > 2), void *>> std::enable_if_t<(sizeof(T) < 9)>
    only(T) {}
template <class... A> void pack(A &&...) {}
template <class T> int (*pointer(T))(int) { return nullptr; }
template <template <class> class C> int array(const int (&x)[3], ...) { return x[2]; }
template <class T> bool operator<(Add, Buffer<T> &) { return true; }
template <class T> int unlisted() { return 0; }
template int plus(int, int); // from before there was a list
}
"""
CALLER = """
#include "lib.h"
#include <cstdio>
using namespace lib;
int main() {
    Buffer<float> b(1), c(1.0, 2.0);
    const int three[] = {0, 0, 7};
    Add add;
    Plain().set(1), Buffer<int>::Inner().f(), blend(1, add), blend(&add, 1), only(1), pack(),
        pack(1, b);
    printf("%d %d %g %zu %g %d %d ", Plain().get<int>(), b.size(), b[0], b.name().size(),
           b.shown(), b.count, array<Buffer>(three, 1));
    printf("%d %d %d %g %d ", bool(b), b < c, add < b, b.zero(), !pointer(1));
    printf("%d %d %s", std::move(b).as(8), plus(4, 5),
           values<Mode::b, 2, true, 'a', op>({}, nullptr).c_str());
}
"""
NAMES = "Plain::set Plain::get Buffer blend values plus only pack pointer array operator<"
LIST = f'INSTANCES(all, from("lib.cu"), as_called(lib::{NAMES.replace(" ", ", lib::")}))'


def compile_caller(folder, code, name="use"):
    (folder / f"{name}.cpp").write_text(code)
    run("c++", "-std=c++17", "-w", "-fpermissive", "-c", f"{name}.cpp", cwd=folder)
    return f"{name}.o"


def calling(statements):
    return f'#include "lib.h"\n{statements}'


@pytest.mark.parametrize("compiler", ["c++", pytest.param("nvcc", marks=needs_nvcc)])
def test_every_form_of_call_is_instantiated_and_nothing_else(tmp_path, compiler):
    write(tmp_path, lib_h=HEADER, lib_cu=DEFINITIONS)
    generate(tmp_path, LIST, "--objects", compile_caller(tmp_path, CALLER))
    command = (
        [*GXX, "-xc++"] if compiler == "c++" else ["nvcc", "-std=c++17", "-Werror=all-warnings"]
    )
    run(*command, "-O2", "-c", "gen/ops-instances-lib.cu", "-o", "all.o", cwd=tmp_path)
    run(compiler, "use.o", "all.o", cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout == "1 2 3 4 5 6 7 1 1 1 0 1 8 9 aaa"
    assert not re.search("unlisted|rest", " ".join(defined(tmp_path / "all.o")))


def test_the_unit_changes_only_with_what_is_called(tmp_path):
    write(tmp_path, lib_h=HEADER, lib_cu=DEFINITIONS)
    unit = tmp_path / "gen/ops-instances-lib.cu"
    first = compile_caller(tmp_path, calling("void f() { lib::blend(1, 1), lib::pack(); }"), "a")
    generate(tmp_path, LIST, "--objects", first)
    written, own = unit.stat().st_mtime_ns, compile_units(tmp_path)
    second = compile_caller(tmp_path, calling("void g() { lib::pack(); }"), "b")
    run("ar", "rc", "both.a", second, first, cwd=tmp_path)
    for objects in ([second, first], ["both.a"], [first, *own]):
        opgen("--standalone", "--objects", *objects, "ops.def", "-o", "gen", cwd=tmp_path)
        generate(tmp_path, LIST)  # as when a build is configured
        assert unit.stat().st_mtime_ns == written
    generate(tmp_path, LIST, "--objects", second)
    assert "blend" not in unit.read_text()


def test_a_specialisation_that_an_object_defines_is_left_to_it(tmp_path):
    write(tmp_path, lib_h=HEADER, lib_cu=DEFINITIONS)
    caller = compile_caller(tmp_path, calling("void f() { lib::blend(1, 1); }"))
    own = compile_caller(tmp_path, calling("template <> void lib::blend(float, int) {}"), "own")
    generate(tmp_path, LIST, "--objects", caller, own)
    assert "blend" not in str(defined(tmp_path / compile_units(tmp_path)[0]))


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("void f() { lib::blend(1, [] {}); }", "lambda"),
        ("namespace { struct Own {}; } void f() { lib::blend(1, Own()); }", "Own>.*anonymous"),
        ("void f() { struct Own {}; lib::blend(1, Own()); }", "Own>.*local type"),
        ("int main() { struct Own {}; lib::blend(1, Own()); }", "Own>.*local type"),
    ],
)
def test_a_type_that_no_other_file_can_name(tmp_path, code, said):
    write(tmp_path, lib_h=HEADER, lib_cu=DEFINITIONS)
    result = generate(
        tmp_path, LIST, "--objects", compile_caller(tmp_path, calling(code)), check=False
    )
    assert re.match(f"ops.def:1: error: use.o calls lib::blend<.*{said}", result.stderr)


@needs_nvcc
def test_a_type_that_the_files_do_not_know_is_named_with_its_caller(tmp_path):
    write(tmp_path, lib_h=HEADER, lib_cu=DEFINITIONS)
    caller = compile_caller(tmp_path, calling("struct Own {}; void f() { lib::blend(1, Own()); }"))
    generate(tmp_path, LIST, "--objects", caller)
    result = run("nvcc", "-c", "gen/ops-instances-lib.cu", cwd=tmp_path, check=False)
    assert (
        'ops.def(1), for a call in use.o(2): error: identifier "Own" is undefined' in result.stderr
    )


@pytest.mark.parametrize("name", ["absent.o", "text.o"])
def test_what_is_no_object_is_named(tmp_path, name):
    result = generate(tmp_path, LIST, "--objects", name, check=False, lib_cu=HEADER, text_o="text")
    assert result.returncode == 1 and name in result.stderr and not (tmp_path / "gen").exists()


# ---- --audit

AUDITED = """
#pragma once
using real = float;
enum class Mode { a, b };
template <class T, Mode M, int N = 3> int pick(T *) { return N; }
template <class T> struct Tile { int size() const; };
template <class T> int Tile<T>::size() const { return 1; }
template <int N> int count() { return N; }
#define COUNT(N) template int count<N>()
"""
AUDITED_LIST = """
INSTANCES(pick, from("own.h"), declared("own.h"), each(T, real, char),
          each(Mode M, Mode::a, Mode::b), file(T, "_", M), int pick<T, M>(T *))
INSTANCES(tile, from("own.h"), each(T, real, char), file("tile_", T), struct Tile<T>)
EXPAND(counts, from("own.h"), each(N, 1, 2), file("count_", N), COUNT(N);
    extern "C" int get_##N() { return N; })
"""
AUDITED_CALLER = """
#include <ops_pick.hpp>
extern template int count<1>();
extern template int pick<int, Mode::a>(int *);
int use() { return pick<real, Mode::a>(0) + pick<char, Mode::a>(0) + count<1>() UNLISTED; }
"""


@needs_nvcc
def test_audit_finds_what_is_missing_duplicated_and_unused(tmp_path):
    twice = '#include "own.h"\ntemplate int pick<char, Mode::a>(char *);'
    generate(tmp_path, AUDITED_LIST, own_h=AUDITED, use_cpp=AUDITED_CALLER, twice_cpp=twice)
    objects = compile_units(tmp_path)
    run(*GXX, "-c", "-DUNLISTED=+pick<int, Mode::a>(0)", "use.cpp", "twice.cpp", cwd=tmp_path)
    kept = [name for name in objects if name not in ("real_Mode-b.o", "tile_char.o", "count_2.o")]
    run("ar", "rc", "all.a", *kept, cwd=tmp_path)
    result = opgen("--audit", "ops.def", "all.a", "use.o", "twice.o", cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert [line for line in result.stdout.splitlines()[1:] if line[0] != " "] == [
        "missing: Tile<char>, which the list has",
        "never called: Tile<float>::size() const",
        "never called: get_1",
        "missing: get_2, which the list has",
        "missing: int count<2>(), which the list has",
        "compiled more than once: int pick<char, (Mode)0, 3>(char*), "
        "in all.a[char_Mode-a.o] and twice.o",
        "never called: int pick<char, (Mode)1, 3>(char*)",
        "missing: int pick<float, (Mode)1, 3>(float*), which the list has",
        "missing: int pick<int, (Mode)0, 3>(int*), which use.o calls",
    ]
    size = run("nm", "-S", "-td", "real_Mode-a.o", cwd=tmp_path).stdout.split()[1]
    assert re.search(rf"^ +{int(size)} +[1-9]\d*  int pick<float, \(Mode\)0", result.stdout, re.M)

    write(tmp_path, ops_def=AUDITED_LIST.split("INSTANCES(tile")[0])
    assert "missing" not in opgen("--audit", "ops.def", *objects, cwd=tmp_path).stdout
