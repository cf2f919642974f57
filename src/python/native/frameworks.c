#include "frameworks.h"

static bool read_exchange(Framework *framework) {
    if (framework->exchange == Py_None)
        return true;
    const DLPackExchangeAPI *api = PyCapsule_GetPointer(framework->exchange, "dlpack_exchange_api");
    if (api && api->header.version.major == DLPACK_MAJOR_VERSION &&
        api->dltensor_from_py_object_no_sync)
        framework->api = api;
    return api;
}

static const Framework *members_of(PyObject *object) {
    static Framework *known;
    for (const Framework *framework = known; framework; framework = framework->next)
        if (framework->object == object)
            return framework;
    Framework read = {.next = known, .object = Py_NewRef(object)};
    bool is_whole = true;
#define READ(member) is_whole = is_whole && (read.member = PyObject_GetAttrString(object, #member));
    FRAMEWORK_MEMBERS(READ)
    if (!is_whole || !read_exchange(&read))
        return NULL;
    Framework *kept = PyMem_Malloc(sizeof *kept);
    if (!kept)
        return (const Framework *)PyErr_NoMemory();
    *kept = read;
    return known = kept;
}

static const Framework *ask_python(PyTypeObject *type) {
    PyObject *module = PyImport_ImportModule("opgen._frameworks");
    PyObject *object = module ? PyObject_CallMethod(module, "framework_of_plain", "O", type) : NULL;
    const Framework *found = object && object != Py_None ? members_of(object) : NULL;
    Py_XDECREF(object), Py_XDECREF(module);
    return found;
}

// Python's own cache keeps each type alive, so that no other can take its address.
const Framework *framework_of(PyTypeObject *type) {
    enum { REMEMBERED = 16 };
    static struct {
        PyTypeObject *type;
        const Framework *framework;
    } recent[REMEMBERED];
    static unsigned count;
    for (int at = 0; at < REMEMBERED; at++)
        if (recent[at].type == type)
            return recent[at].framework;
    const Framework *found = ask_python(type);
    if (found) {
        recent[count % REMEMBERED].type = type;
        recent[count++ % REMEMBERED].framework = found;
    }
    return found;
}

int holds(PyObject *test, PyObject *array) {
    if (PyTuple_CheckExact(test))
        return PyDict_GetItem(PyTuple_GetItem(test, 0), PyTuple_GetItem(test, 1)) !=
               PyTuple_GetItem(test, 2);
    PyObject *answer = !array ? PyObject_CallNoArgs(test)
                       : PyUnicode_CheckExact(test)
                           ? PyObject_GetAttr(array, test)
                           : PyObject_CallFunctionObjArgs(test, array, NULL);
    int found = answer ? answer != Py_False : -1;
    Py_XDECREF(answer);
    return found;
}

int any_holds(PyObject *tests, PyObject *array) {
    int found = 0;
    for (Py_ssize_t at = 0, count = Py_SIZE(tests); !found && at < count; at++)
        found = holds(PyTuple_GetItem(tests, at), array);
    return found;
}

bool find_function(PyObject **function, const char *module, const char *name) {
    PyObject *home = *function ? NULL : PyImport_ImportModule(module);
    if (home)
        *function = PyObject_GetAttrString(home, name);
    Py_XDECREF(home);
    return *function;
}
