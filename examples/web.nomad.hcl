# Three copies of a small HTTP service. Run it with: nomad job run examples/web.nomad.hcl
job "web" {
  group "web" {
    count = 3

    # Clients get this long to notice that a copy has left the service list.
    shutdown_delay = "1s"

    network {
      port "http" {}
    }

    service {
      name     = "web"
      provider = "nomad"
      port     = "http"

      check {
        type     = "http"
        path     = "/"
        interval = "1s"
        timeout  = "1s"
      }
    }

    update {
      max_parallel     = 1
      min_healthy_time = "2s"
    }

    migrate {
      max_parallel     = 1
      min_healthy_time = "2s"
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = "node"
        args = ["-e", <<-JS
          const { NOMAD_ALLOC_NAME, NOMAD_IP_http, NOMAD_PORT_http } = process.env;
          require('node:http')
            .createServer((request, response) => response.end('Hello from ' + NOMAD_ALLOC_NAME + '\n'))
            .listen(NOMAD_PORT_http, NOMAD_IP_http, () => console.log('Listening on port ' + NOMAD_PORT_http));
        JS
        ]
      }

      resources {
        cpu    = 100
        memory = 64
      }
    }
  }
}
