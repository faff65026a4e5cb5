package dev.siding.internal.redis;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.siding.internal.config.Setting;
import dev.siding.spi.Settings;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisProtocol;

/**
 * Where the server is and how to log in, from {@code siding.url}, {@code siding.user} and {@code
 * siding.password}.
 */
record Address(HostAndPort server, JedisClientConfig config, int database) {
  private static final String FORM =
      "redis://user:password@host:port/database, or rediss:// for TLS, with any of @ : / ? # % in"
          + " the password written as %40 and so on";
  private static final Pattern AUTHORITY =
      Pattern.compile("(?:([^:]*)(?::(.*))?@)?([\\w.-]+|\\[[\\w:.]+])(?::(\\d{1,5}))?");

  static Address of(Settings settings, Duration timeout) {
    String url =
        settings
            .find(Setting.URL)
            .orElseThrow(
                () -> settings.invalid(Setting.URL, "is missing. Set it to redis://host:6379"));
    String scheme = Ascii.toLowerCase(url.substring(0, Math.max(0, url.indexOf(':'))));
    if (scheme.contains("sentinel")
        || scheme.contains("cluster")
        || url.substring(url.lastIndexOf('@') + 1).contains(",")) {
      throw settings.invalid(
          Setting.URL,
          "names several servers, but Redis Sentinel and Redis Cluster are not supported. Name one"
              + " primary");
    }
    URI uri =
        parse(url)
            .filter(
                parsed ->
                    scheme.matches("rediss?")
                        && parsed.getAuthority() != null
                        && parsed.getQuery() == null
                        && parsed.getFragment() == null
                        && parsed.getPath().matches("/?|/\\d{1,5}"))
            .orElseThrow(() -> settings.invalid(Setting.URL, "must look like " + FORM));
    Matcher parts = AUTHORITY.matcher(uri.getAuthority());
    if (!parts.matches()
        || (parts.group(4) != null && Integer.parseInt(parts.group(4)) > 65_535)
        || (parts.group(1) != null
            && parts.group(2) == null
            && settings.find(Setting.PASSWORD).isEmpty())) {
      throw settings.invalid(Setting.URL, "must look like " + FORM);
    }
    int database = uri.getPath().length() > 1 ? Integer.parseInt(uri.getPath().substring(1)) : 0;
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder()
            .protocol(RedisProtocol.RESP2)
            .timeoutMillis((int) timeout.toMillis())
            .database(database)
            .user(either(settings, Setting.USER, parts.group(1)))
            .password(either(settings, Setting.PASSWORD, parts.group(2)));
    if (scheme.equals("rediss")) {
      useTls(config);
    }
    return new Address(
        new HostAndPort(
            parts.group(3), parts.group(4) == null ? 6379 : Integer.parseInt(parts.group(4))),
        config.build(),
        database);
  }

  /** The older of Jedis's two ways, which is the one that trusts what the JVM trusts. */
  @SuppressWarnings("deprecation")
  private static void useTls(DefaultJedisClientConfig.Builder config) {
    SSLParameters parameters = new SSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    config.ssl(true).sslParameters(parameters);
  }

  private static Optional<URI> parse(String url) {
    try {
      return Optional.of(new URI(url));
    } catch (URISyntaxException e) {
      // Its message would show the URL.
      return Optional.empty();
    }
  }

  private static @Nullable String either(
      Settings settings, Setting<String> setting, @Nullable String inUrl) {
    Optional<String> given = settings.find(setting).filter(value -> !value.isEmpty());
    if (given.isPresent() && !Strings.isNullOrEmpty(inUrl)) {
      throw settings.invalid(setting, "is also given in siding.url. Keep one of the two");
    }
    return given.orElse(Strings.emptyToNull(inUrl));
  }
}
