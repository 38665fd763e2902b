package dev.exegete.format;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import dev.exegete.measurement.Header;
import dev.exegete.scheduling.CoreFigure;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps null out of what is read into a measurement, unless it is {@link Nullable} there: missing text is empty, and the rest is an error. */
final class RequiredKeys extends JacksonAnnotationIntrospector {
    @Override
    public JsonSetter.Value findSetterInfo(Annotated member) {
        if (member instanceof AnnotatedParameter parameter
                && parameter.getOwner().getMember() instanceof Constructor<?> constructor
                && isChecked(constructor.getDeclaringClass())
                && !member.getRawType().isPrimitive()
                && !List.of(List.class, Map.class).contains(member.getRawType())
                && !constructor.getAnnotatedParameterTypes()[parameter.getIndex()].isAnnotationPresent(
                        Nullable.class)) {
            return JsonSetter.Value.forValueNulls(member.getRawType() == String.class ? Nulls.AS_EMPTY : Nulls.FAIL);
        }
        return super.findSetterInfo(member);
    }

    /** A header says for itself what it needs. */
    private static boolean isChecked(Class<?> type) {
        return type == CoreFigure.class
                || (type != Header.class && type.getPackage().equals(Header.class.getPackage()));
    }
}
