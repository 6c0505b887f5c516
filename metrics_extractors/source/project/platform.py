"""What is known of the standard libraries, whose source a project does not hold."""

import re
import sys

# name:depth:methods, for the classes of the JDK that are most often extended. The depth leaves out
# Object, and the methods are the public and protected ones of the class and its ancestors.
_JDK = """
Throwable:1:13 Exception:2:13 Error:2:13 RuntimeException:3:13 IllegalArgumentException:4:13
IllegalStateException:4:13 UnsupportedOperationException:4:13 AssertionError:3:13 Thread:1:42
ThreadLocal:1:5 InheritableThreadLocal:2:6 ClassLoader:1:40 SecurityManager:1:30 Number:1:6
Enum:1:11 Record:1:3 IOException:3:13 File:1:50 InputStream:1:15 OutputStream:1:6 Reader:1:12
Writer:1:11 FilterInputStream:2:24 FilterOutputStream:2:11 FilterReader:2:20 FilterWriter:2:16
PrintStream:3:46 PrintWriter:2:47 BufferedInputStream:3:32 BufferedReader:2:22
ByteArrayInputStream:2:26 ByteArrayOutputStream:2:18 PipedInputStream:2:21 ObjectInputStream:2:48
StringWriter:2:22 AbstractCollection:1:14 AbstractList:2:30 AbstractSet:2:17 AbstractMap:1:16
ArrayList:3:63 LinkedList:4:77 Vector:3:80 Stack:4:85 HashSet:3:28 HashMap:2:40 LinkedHashMap:3:50
TreeMap:2:61 Hashtable:2:38 Properties:3:85 EventObject:1:2 TimerTask:1:3 ResourceBundle:1:21
ListResourceBundle:2:25 URLClassLoader:3:54 SQLException:3:18 Format:1:6 DateFormat:2:34
SAXException:3:17 HandlerBase:1:14 DefaultHandler:1:17 Component:1:225 Container:2:297 Panel:3:299
Frame:4:409 Dialog:4:402 MouseAdapter:1:8 KeyAdapter:1:3 WindowAdapter:1:10 JComponent:3:434
JPanel:4:440 JFrame:5:439 JDialog:5:431 JWindow:4:404 JLabel:4:466 JButton:5:531 JMenu:6:610
JMenuItem:5:557 JList:4:507 JTable:4:589 JTree:4:566 JTextField:5:546 JTextArea:5:545
AbstractAction:1:10 AbstractListModel:1:7 AbstractTableModel:1:16
"""
_JDK_CLASSES = {
    name: (int(depth), int(methods))
    for name, depth, methods in (entry.split(":") for entry in _JDK.split())
}
_STANDARD = {
    "java": r"(?:javax?|org\.omg|org\.w3c\.dom|org\.xml\.sax|kotlin)\.",
    "javascript": r".*\bnode\.",
    "csharp": r"System\.",
    "rust": r"(?:std|core|alloc)\.",
    "cpp": r"std\.",
    "php": r"\w+$",
}


def outside_ancestry(family: str, name: str) -> tuple[int, int]:
    """The depth and the methods that a superclass from outside the project adds."""
    if name in ("object", "Object", "Any", "Generic", "Protocol"):
        return 0, 0
    return _JDK_CLASSES.get(name, (1, 0)) if family == "java" else (1, 0)


def is_standard(family: str, imported: str) -> bool:
    """`imported` is the words of an import, joined by dots."""
    if family == "python":
        return imported.partition(".")[0] in sys.stdlib_module_names
    return family in _STANDARD and re.match(_STANDARD[family], imported) is not None
