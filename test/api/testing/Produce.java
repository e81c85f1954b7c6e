import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Takes a broker and a topic. Each line of input is a codec, then plain, commit or abort, then values, between tabs. */
public class Produce {
  public static void main(String[] args) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      var words = line.split("\t");
      var transactional = !words[1].equals("plain");
      var settings = new HashMap<String, Object>(
          Map.of("bootstrap.servers", args[0], "compression.type", words[0], "batch.size", 1 << 20, "linger.ms", 100));
      if (transactional) settings.put("transactional.id", "tests");
      try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
        if (transactional) {
          producer.initTransactions();
          producer.beginTransaction();
        }
        for (var at = 2; at < words.length; at++) producer.send(new ProducerRecord<>(args[1], 0, null, words[at]));
        producer.flush();
        if (words[1].equals("commit")) producer.commitTransaction();
        if (words[1].equals("abort")) producer.abortTransaction();
      }
    }
  }
}
