import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/** Replaces each named file with its syntax tree, or deletes it if it does not parse. */
class Parse {
    public static void main(String[] paths) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, java.nio.charset.StandardCharsets.UTF_8);
        var diagnostics = new DiagnosticCollector<JavaFileObject>();
        var options = java.util.List.of("-proc:none", "-Xmaxerrs", "1000000");
        var trees = ((JavacTask) compiler.getTask(null, files, diagnostics, options, null, files.getJavaFileObjects(paths))).parse();
        var broken = new HashSet<String>();
        for (var diagnostic : diagnostics.getDiagnostics()) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) broken.add(diagnostic.getSource().getName());
        }
        for (var tree : trees) {
            var name = tree.getSourceFile().getName();
            if (broken.contains(name)) Files.delete(Path.of(name));
            else Files.writeString(Path.of(name), tree.toString());
        }
    }
}
